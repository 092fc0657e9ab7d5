// The releases that ship their own types crash Node 20 as they load.
declare module 'fs-native-extensions' {
  export function tryLock(descriptor: number): boolean;
}
