/** The token is in the fragment, which a browser sends to no server and puts in no Referer. */
export function signInLink(serviceUrl: string, token: string): string {
  return `${serviceUrl.replace(/\/$/, '')}/#token=${encodeURIComponent(token)}`;
}

/** From a sign-in link, or only its fragment. */
export function tokenIn(link: string): string | null {
  return new URLSearchParams(link.split('#')[1]).get('token');
}
