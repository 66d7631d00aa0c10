// Finds out who is using a page. The demo offers a choice of people, and a real router asks for a token.
import { QueryClientProvider, useQuery } from "@tanstack/preact-query";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useSearchParams } from "wouter-preact";
import { codeOf, connect } from "../lib/api";
import { demoToken, useVisit } from "../lib/demo";
import { newQueryClient } from "../lib/queries";
import { claimsOf, SessionContext, type Role, type Session } from "../lib/session";
import { useSite } from "../lib/site";
import { useStored } from "../lib/stored";
import { Dialog } from "./Dialog";
import { Field, onSubmit } from "./Form";
import { Frame, Heading } from "./Frame";
import { Picker } from "./Picker";
import { explain, Loaded } from "./States";

const admitted = {
  Ops: ["operator", "support"],
  Customer: ["customer"],
  Kitchen: ["restaurant"],
  Courier: ["courier"],
} as const satisfies Record<string, Role[]>;

interface Props {
  app: keyof typeof admitted;
  children: ComponentChildren;
}

export function Gate(props: Props) {
  return useSite().demo ? <DemoGate key={props.app} {...props} /> : <TokenGate key={props.app} {...props} />;
}

function DemoGate({ app, children }: Props) {
  const [role] = admitted[app];
  const [search, setSearch] = useSearchParams();
  if (role === "operator" || role === "customer")
    return <Playing role={role} id="you" leave={() => {}} children={children} />;
  const id = search.get("as");
  if (id) {
    return (
      <Playing role={role} id={id} leave={() => setSearch({})}>
        <Visit role={role} id={id} />
        {children}
      </Playing>
    );
  }
  return (
    <Frame app={app} width="phone">
      <Picker role={role} />
    </Frame>
  );
}

function Visit({ role, id }: { role: Role; id: string }) {
  useVisit(role, id);
  return null;
}

function Playing({
  role,
  id,
  leave,
  children,
}: {
  role: Role;
  id: string;
  leave(): void;
  children: ComponentChildren;
}) {
  const token = useQuery(demoToken(role, id));
  // A demo that was started afresh has another key.
  return (
    <Loaded query={token}>
      {(data) => <SignedIn key={data} token={data} leave={leave} refused={() => token.refetch()} children={children} />}
    </Loaded>
  );
}

function TokenGate({ app, children }: Props) {
  // A staff token is forgotten when its tab closes. A tablet or a phone keeps its token.
  const [token, setToken] = useStored(`token.${app}`, "", app === "Ops" ? sessionStorage : localStorage);
  const [complaint, setComplaint] = useState("");
  const [linked, setLinked] = useState("");
  const roles: readonly Role[] = admitted[app];

  function signIn(typed: string) {
    const given = typed.trim().replace(/^bearer\s+/i, "");
    const role = claimsOf(given)?.role;
    if (!role) setComplaint("That is not a token. One has three parts, with dots between.");
    else if (!roles.includes(role))
      setComplaint(`That token is for the role ${role}, and this page takes ${roles.join(" or ")}.`);
    else {
      setComplaint("");
      setToken(given);
    }
  }
  function refused(error: Error) {
    setComplaint(explain(error));
    setToken("");
  }
  useEffect(() => {
    // A link can sign a phone in. Its fragment reaches no server, and is taken out of the history.
    const follow = () => {
      const given = new URLSearchParams(location.hash.slice(1)).get("token");
      if (!given) return;
      history.replaceState(null, "", location.pathname + location.search);
      setLinked(given);
    };
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  // Somebody else's link must not quietly get a customer's address and card into their own account.
  const [mine, theirs] = [claimsOf(token)?.sub, claimsOf(linked)?.sub];
  const contested = !!mine && !!theirs && mine !== theirs;
  function takeLink() {
    signIn(linked);
    setLinked("");
  }
  useEffect(() => void (linked && !contested && takeLink()), [linked]);
  if (contested) {
    return (
      <Dialog
        title="Change who is signed in?"
        confirm="Change"
        dismiss="Stay"
        close={() => setLinked("")}
        submit={takeLink}
      >
        <p>
          This link is for <strong>{theirs}</strong>, and you are signed in as <strong>{mine}</strong>.
        </p>
      </Dialog>
    );
  }
  if (token)
    return <SignedIn key={token} token={token} leave={() => setToken("")} refused={refused} children={children} />;
  return (
    <Frame app={app} width="phone">
      <Heading title="Sign in" note={`This page takes a token with the role ${roles.join(" or ")}.`} />
      <form class="card stack" onSubmit={onSubmit((form) => signIn(form.text("token")))}>
        <Field label="Token">
          <input name="token" type="password" required autocomplete="off" autofocus />
        </Field>
        {complaint && (
          <p class="notice bad" role="alert">
            {complaint}
          </p>
        )}
        <button class="primary">Sign in</button>
      </form>
    </Frame>
  );
}

/** Has a cache of its own, so that nothing read under one token is shown under another. */
function SignedIn({
  token,
  leave,
  refused,
  children,
}: {
  token: string;
  leave(): void;
  refused(error: Error): void;
  children: ComponentChildren;
}) {
  const queries = useMemo(newQueryClient, []);
  const session = useMemo<Session>(() => ({ ...claimsOf(token)!, token, api: connect(token), leave }), []);
  useEffect(() => {
    const check = (error: Error | null | undefined) => codeOf(error) === "unauthenticated" && refused(error!);
    const stops = [
      queries.getQueryCache().subscribe(({ query }) => check(query.state.error)),
      queries.getMutationCache().subscribe(({ mutation }) => check(mutation?.state.error)),
    ];
    return () => stops.forEach((stop) => stop());
  }, []);
  return (
    <QueryClientProvider client={queries}>
      <SessionContext.Provider value={session}>{children}</SessionContext.Provider>
    </QueryClientProvider>
  );
}
