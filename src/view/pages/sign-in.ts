import { SIGN_IN, type Refusal } from '../../serve/guard.js';
import { html } from '../html.js';
import { standalonePage } from '../layout.js';

/** `hint` says where the token is to be had. */
export const signInPage =
  (hint: string): Refusal =>
  (c, { next, wasWrong }) => {
    const body = html`<form class="card empty" method="post" action="${SIGN_IN}">
      <h1>Tenfold</h1>
      <p>${hint}</p>
      <input type="hidden" name="next" value="${next}" />
      <label>
        <span>Access token</span>
        <input type="password" name="token" autocomplete="current-password" required autofocus />
      </label>
      ${wasWrong && html`<p class="error" role="alert">That is not the token.</p>`}
      <button class="primary">Sign in</button>
    </form>`;
    return c.html(standalonePage({ title: 'Sign in', body }), 401);
  };
