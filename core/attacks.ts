export const attackNames: readonly string[] = [];
