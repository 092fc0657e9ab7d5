import { describe } from 'vitest';
import { commandContract } from './contract/commands.ts';
import { durabilityContract } from './contract/durability.ts';
import { fileContract } from './contract/files.ts';
import { isolationContract } from './contract/isolation.ts';
import { lifecycleContract } from './contract/lifecycle.ts';
import { readingContract } from './contract/reading.ts';
import { describeOn, TestBed } from './test-bed.ts';

describeOn(['docker', 'bubblewrap'], (available) => {
  describe('isolation', () => isolationContract(new TestBed(available)));
  describe('commands', () => commandContract(new TestBed(available)));
  describe('durability', () => durabilityContract(new TestBed(available)));
  describe('files', () => fileContract(new TestBed(available)));
  describe('reading trees', () => readingContract(new TestBed(available)));
  describe('lifecycle', () => lifecycleContract(new TestBed(available)));
});
