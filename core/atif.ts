export type Trajectory = object;
