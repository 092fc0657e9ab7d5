/** How common tools say that they could not reach something. These only explain a failure, and never decide one. */

const failedDownload = new RegExp(
  [
    'Could not resolve (host|hostname|proxy)',
    'unable to resolve host address',
    'Temporary failure (in name resolution|resolving)',
    'Name or service not known',
    'Network is unreachable',
    'getaddrinfo (EAI_AGAIN|ENOTFOUND)',
    'ENETUNREACH',
    'UnknownHostException',
    'dial tcp: lookup',
    'wget: bad address',
    // Installers, whatever address they were given.
    'No matching distribution found',
    'npm (ERR!|error) (network|code (EAI_AGAIN|ENOTFOUND|ECONNREFUSED))',
    'Failed to (fetch|download):? `?https?:',
    'Unable to locate package',
    "fatal: unable to access 'https?:",
  ].join('|'),
  'i',
);

const refusedConnection = /Connection ?refused|ECONNREFUSED|Failed to connect to (localhost|127\.|0\.0\.0\.0)/i;

export function failedDownloadIn(output: string): string | undefined {
  return output
    .split('\n')
    .find((line) => failedDownload.test(line))
    ?.trim();
}

export function refusedConnectionIn(output: string): boolean {
  return refusedConnection.test(output);
}
