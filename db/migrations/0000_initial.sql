CREATE TABLE "blobs" (
	"owner" text NOT NULL,
	"name" text NOT NULL,
	"chunk" integer NOT NULL,
	"content" "bytea" NOT NULL,
	CONSTRAINT "blobs_owner_name_chunk_pk" PRIMARY KEY("owner","name","chunk")
);
--> statement-breakpoint
CREATE TABLE "blueprints" (
	"experiment_id" text NOT NULL,
	"task" text NOT NULL,
	"arm" text NOT NULL,
	"round" integer DEFAULT 0 NOT NULL,
	"definition" json NOT NULL,
	CONSTRAINT "blueprints_experiment_id_task_arm_round_pk" PRIMARY KEY("experiment_id","task","arm","round")
);
--> statement-breakpoint
CREATE TABLE "cells" (
	"experiment_id" text NOT NULL,
	"position" integer NOT NULL,
	"group" integer NOT NULL,
	"task" text NOT NULL,
	"arm" text NOT NULL,
	"repeat" integer NOT NULL,
	"round" integer DEFAULT 0 NOT NULL,
	"runs" text[] DEFAULT '{}' NOT NULL,
	"open" text,
	"standing" text DEFAULT 'pending' NOT NULL,
	"result" json,
	"facts" json,
	"follow_ups" text[] DEFAULT '{}' NOT NULL,
	"follow_up_facts" json,
	"retries" integer DEFAULT 0 NOT NULL,
	"retries_left" integer NOT NULL,
	"afresh" boolean DEFAULT false NOT NULL,
	"usd" double precision,
	"tokens" double precision,
	"wall_seconds" double precision,
	CONSTRAINT "cells_experiment_id_position_pk" PRIMARY KEY("experiment_id","position")
);
--> statement-breakpoint
CREATE TABLE "events" (
	"run_id" text NOT NULL,
	"seq" integer NOT NULL,
	"key" text,
	"event" json NOT NULL,
	CONSTRAINT "events_run_id_seq_pk" PRIMARY KEY("run_id","seq")
);
--> statement-breakpoint
CREATE TABLE "experiments" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"name" text NOT NULL,
	"schedule" text,
	"design" json NOT NULL,
	"state" text NOT NULL,
	"status" json NOT NULL,
	"created_at" text NOT NULL,
	"idempotency_key" text,
	"request_hash" text NOT NULL,
	CONSTRAINT "experiments_position_unique" UNIQUE("position"),
	CONSTRAINT "experiments_idempotency_key_unique" UNIQUE("idempotency_key")
);
--> statement-breakpoint
CREATE TABLE "heads" (
	"run_id" text PRIMARY KEY NOT NULL,
	"seq" integer NOT NULL,
	"state" text NOT NULL,
	"place" text NOT NULL,
	"worker" text,
	"usd" double precision DEFAULT 0 NOT NULL,
	"tokens" double precision DEFAULT 0 NOT NULL,
	"status" json NOT NULL,
	"pruned_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "image_uses" (
	"image" text NOT NULL,
	"backend" text NOT NULL,
	"run_id" text NOT NULL,
	"used_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "image_uses_image_run_id_pk" PRIMARY KEY("image","run_id")
);
--> statement-breakpoint
CREATE TABLE "installation" (
	"only" integer PRIMARY KEY DEFAULT 1 NOT NULL,
	"id" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "models" (
	"provider" text NOT NULL,
	"model" text NOT NULL,
	"changes" json NOT NULL,
	CONSTRAINT "models_provider_model_pk" PRIMARY KEY("provider","model")
);
--> statement-breakpoint
CREATE TABLE "nights" (
	"id" text PRIMARY KEY NOT NULL,
	"schedule" text NOT NULL,
	"number" integer NOT NULL,
	"state" text NOT NULL,
	"open" boolean NOT NULL,
	"night" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "provider_slots" (
	"id" text PRIMARY KEY NOT NULL,
	"provider" text NOT NULL,
	"worker" text NOT NULL,
	"taken_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "providers" (
	"key" text PRIMARY KEY NOT NULL,
	"definition" json NOT NULL,
	"sealed_key" text
);
--> statement-breakpoint
CREATE TABLE "read_tokens" (
	"name" text PRIMARY KEY NOT NULL,
	"hash" text NOT NULL,
	"created_at" text NOT NULL,
	CONSTRAINT "read_tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "runs" (
	"id" text PRIMARY KEY NOT NULL,
	"position" bigserial NOT NULL,
	"task_digest" text NOT NULL,
	"setup" text NOT NULL,
	"key" text NOT NULL,
	"experiment_id" text,
	"arm" text,
	"providers" text[] NOT NULL,
	"definition" json NOT NULL,
	"idempotency_key" text,
	"request_hash" text NOT NULL,
	CONSTRAINT "runs_position_unique" UNIQUE("position"),
	CONSTRAINT "runs_idempotency_key_unique" UNIQUE("idempotency_key")
);
--> statement-breakpoint
CREATE TABLE "schedules" (
	"name" text PRIMARY KEY NOT NULL,
	"definition" json NOT NULL,
	"providers" text[] NOT NULL,
	"webhook" json,
	"paused" boolean DEFAULT false NOT NULL,
	"updated_at" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "task_sources" (
	"path" text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tasks" (
	"digest" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"definition" json NOT NULL,
	"uploaded_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "workers" (
	"name" text PRIMARY KEY NOT NULL,
	"host" text NOT NULL,
	"places" integer NOT NULL,
	"sandbox" text,
	"closed" text,
	"lease_ends" timestamp with time zone NOT NULL,
	"vouches_from" timestamp with time zone NOT NULL,
	"has_left" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
ALTER TABLE "blueprints" ADD CONSTRAINT "blueprints_experiment_id_experiments_id_fk" FOREIGN KEY ("experiment_id") REFERENCES "public"."experiments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "blueprints" ADD CONSTRAINT "blueprints_task_tasks_digest_fk" FOREIGN KEY ("task") REFERENCES "public"."tasks"("digest") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "cells" ADD CONSTRAINT "cells_experiment_id_experiments_id_fk" FOREIGN KEY ("experiment_id") REFERENCES "public"."experiments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "events" ADD CONSTRAINT "events_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "heads" ADD CONSTRAINT "heads_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "image_uses" ADD CONSTRAINT "image_uses_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "models" ADD CONSTRAINT "models_provider_providers_key_fk" FOREIGN KEY ("provider") REFERENCES "public"."providers"("key") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "nights" ADD CONSTRAINT "nights_schedule_schedules_name_fk" FOREIGN KEY ("schedule") REFERENCES "public"."schedules"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_task_digest_tasks_digest_fk" FOREIGN KEY ("task_digest") REFERENCES "public"."tasks"("digest") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "cells_pending" ON "cells" USING btree ("experiment_id","position") WHERE "cells"."standing" = 'pending';--> statement-breakpoint
CREATE UNIQUE INDEX "events_once" ON "events" USING btree ("run_id","key");--> statement-breakpoint
CREATE INDEX "experiments_by_name" ON "experiments" USING btree ("name","position");--> statement-breakpoint
CREATE INDEX "heads_by_state" ON "heads" USING btree ("state");--> statement-breakpoint
CREATE INDEX "heads_by_place" ON "heads" USING btree ("place") WHERE "heads"."place" <> 'none';--> statement-breakpoint
CREATE UNIQUE INDEX "nights_by_number" ON "nights" USING btree ("schedule","number");--> statement-breakpoint
CREATE INDEX "runs_by_task" ON "runs" USING btree ("task_digest","position");--> statement-breakpoint
CREATE INDEX "runs_by_setup" ON "runs" USING btree ("setup");--> statement-breakpoint
CREATE INDEX "runs_by_key" ON "runs" USING btree ("key");--> statement-breakpoint
CREATE INDEX "runs_by_experiment" ON "runs" USING btree ("experiment_id","position");--> statement-breakpoint
CREATE INDEX "tasks_by_name" ON "tasks" USING btree ("name","uploaded_at");