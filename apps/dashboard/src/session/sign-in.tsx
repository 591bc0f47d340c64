import { useMatch } from 'react-router';
import { productName } from '../shell/site.ts';
import { Field, onSubmitted } from '../ui/form.tsx';
import { Door } from './door.tsx';
import { useBorrowedToken } from './other-tabs.ts';
import { token } from './token.ts';

export function SignIn() {
  const organizationId = useMatch('/organizations/:org/*')?.params.org;
  useBorrowedToken(organizationId);
  return (
    <Door title={organizationId ? 'Open this page from your account' : 'Sign in'}>
      <p className="muted">
        {organizationId
          ? `This link gives no access by itself. Leave this tab open and go to the webhook settings of your ${productName} account in another: this page then opens. Or use a key.`
          : 'Operators use the admin key. Customers come here from the webhook settings of their account, or use their organization’s key.'}
      </p>
      <KeyForm />
    </Door>
  );
}

export function AccessEnded({ expired, publisher }: { expired?: boolean; publisher?: boolean }) {
  const [title, advice] = expired
    ? [
        'This link has expired',
        'Open the webhook settings of your account again to get a new one. Deliveries go on as before.',
      ]
    : publisher
      ? ['A publisher key cannot open the dashboard', 'Use the admin key, an organization’s key or a portal link.']
      : [
          'This key or link is not valid',
          'It may be mistyped, revoked or long expired. Get a new link from the webhook settings of your account, or enter a key.',
        ];
  return (
    <Door title={title}>
      <p className="muted">{advice}</p>
      <KeyForm />
    </Door>
  );
}

function KeyForm() {
  return (
    <form className="stack" onSubmit={onSubmitted((value) => token.set(value('key')))}>
      <Field label="API key" hint="It is kept until you close this tab.">
        <input name="key" type="password" placeholder="gw_…" required pattern="\s*[!-~]+\s*" autoComplete="off" />
      </Field>
      <button className="button primary">Sign in</button>
    </form>
  );
}
