const layers = ['core', 'workflows', 'activities', 'db', 'api', 'infra', 'cli', 'web'];

/** Forbids `layer` to import any layer but itself and those that it is allowed. */
function onlyImports(layer, allowed) {
  const others = layers.filter((other) => other !== layer && !allowed.includes(other));
  return {
    name: `${layer}-imports-one-way`,
    severity: 'error',
    from: { path: `^${layer}/` },
    to: { path: `^(${others.join('|')}|test|bench)/` },
  };
}

module.exports = {
  forbidden: [
    onlyImports('core', []),
    onlyImports('workflows', ['core', 'activities']),
    onlyImports('db', ['core']),
    onlyImports('activities', ['core', 'db']),
    onlyImports('api', ['core', 'db']),
    onlyImports('infra', ['core', 'workflows', 'activities', 'db', 'api']),
    {
      name: 'workflows-import-only-types-of-activities',
      severity: 'error',
      from: { path: '^workflows/' },
      to: { path: '^activities/', dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'cli-reaches-the-service-through-the-api',
      severity: 'error',
      from: { path: '^cli/' },
      to: { path: '^(db|workflows)/|node_modules/@temporalio/' },
    },
    onlyImports('web', ['core', 'api']),
    {
      name: 'web-reaches-the-service-through-the-client',
      severity: 'error',
      from: { path: '^web/' },
      to: { path: '^api/', pathNot: '^api/(client\\.ts|clients/|shapes\\.ts|sign-in-link\\.ts)' },
    },
    {
      name: 'core-does-no-io',
      severity: 'error',
      from: { path: '^(core|workflows)/' },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?crypto$' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
