/** oidc-provider, a certified OpenID Connect server. Arguments: its port, and the client's way back. */
import { createServer } from "node:http";
import Provider, { interactionPolicy } from "oidc-provider";

const [port, redirectUri] = process.argv.slice(2);
const email = "listed@example.org";
const accounts = {
  verified: { email, email_verified: true },
  unverified: { email, email_verified: false },
  unlisted: { email: "other@example.org", email_verified: true },
  entra: { email, xms_edov: true },
  "entra-unverified": { email, xms_edov: false },
  okta: { email, email_verified: true },
  "okta-unverified": { email, email_verified: false },
  silent: { email },
};

const policy = interactionPolicy.base();
policy.add(new interactionPolicy.Prompt({ name: "select_account", requestable: true }), 0);

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "pairloom", client_secret: "for tests", redirect_uris: [redirectUri] }],
  claims: { openid: ["sub"], email: ["email", "email_verified", "xms_edov"], profile: ["name"] },
  conformIdTokenClaims: false,
  findAccount: (_, sub) => ({
    accountId: sub,
    // Okta's ID token is thin: only the userinfo endpoint has the rest.
    claims: (use) => ({ sub, ...(use === "id_token" && /^okta/.test(sub) ? { email } : accounts[sub]) }),
  }),
  interactions: { policy },
  pkce: { required: () => false },
  // Its own pages would fetch a font from another host.
  features: { devInteractions: { enabled: false }, rpInitiatedLogout: { enabled: false } },
  renderError: (context, error) => void (context.body = error),
});

/** The sign-in page: a link for each account. */
async function signIn(request, response) {
  const accountId = request.url.split("?as=")[1];
  if (!accountId) {
    const links = Object.keys(accounts).map((name) => `<p><a href="?as=${name}">${name}</a>`);
    return response.setHeader("Content-Type", "text/html").end(links.join(""));
  }
  const grant = new provider.Grant({ accountId, clientId: "pairloom" });
  grant.addOIDCScope("openid email profile");
  const consent = { grantId: await grant.save() };
  await provider.interactionFinished(request, response, { select_account: {}, login: { accountId }, consent });
}

const protocol = provider.callback();
createServer((request, response) =>
  (request.url.startsWith("/interaction/") ? signIn : protocol)(request, response),
).listen(port, "127.0.0.1", () => console.log("listening"));
