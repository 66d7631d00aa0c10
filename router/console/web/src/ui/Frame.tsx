import type { ComponentChildren } from "preact";
import { useContext, useEffect, useRef } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { SessionContext } from "../lib/session";
import { useSite } from "../lib/site";

const apps = { Ops: "", Customer: "customer", Kitchen: "kitchen", Courier: "courier" };

interface Props {
  app: keyof typeof apps;
  width: "phone" | "wide";
  tabs?: ComponentChildren;
  children: ComponentChildren;
}

/** The bar on top of every page. In the demo it leads to the other three. */
export function Frame({ app, width, tabs, children }: Props) {
  const { demo } = useSite();
  const session = useContext(SessionContext);
  const main = useRef<HTMLElement>(null);
  const [path] = useLocation();
  const firstPath = useRef(path);
  useEffect(() => {
    // The link that had the focus is gone.
    if (path !== firstPath.current) main.current?.focus({ preventScroll: true });
    firstPath.current = "";
    scrollTo(0, 0);
  }, [path]);

  return (
    <>
      <button class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <header class="bar">
        <Link href={`~/console/${apps[app]}`} class="brand" aria-label={`Tiffin ${app}`}>
          <img src="/console/icon.svg" alt="" width="26" height="26" />
          <span>Tiffin</span>
        </Link>
        {demo ? (
          <nav aria-label="Whom to be">
            {Object.entries(apps).map(([name, path]) => (
              <Link key={name} href={`~/console/${path}`} aria-current={name === app && "page"}>
                {name}
              </Link>
            ))}
          </nav>
        ) : (
          session && (
            <nav aria-label="Account">
              <span class="who">{session.sub}</span>
              <button onClick={session.leave}>Sign out</button>
            </nav>
          )
        )}
      </header>
      {tabs && (
        <nav class={`tabs ${width}`} aria-label={app}>
          {tabs}
        </nav>
      )}
      <main ref={main} class={width} tabIndex={-1}>
        {children}
      </main>
    </>
  );
}

export function Tab({ href, active, children }: { href: string; active: boolean; children: ComponentChildren }) {
  return (
    <Link href={href} aria-current={active && "page"}>
      {children}
    </Link>
  );
}

export function useTitle(title: string) {
  useEffect(() => void (document.title = `${title} · Tiffin`), [title]);
}

/** A page's heading, with what stands beside it. */
export function Heading({
  title,
  note,
  children,
}: {
  title: string;
  note?: ComponentChildren;
  children?: ComponentChildren;
}) {
  useTitle(title);
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        {note && <p class="quiet">{note}</p>}
      </div>
      {children && <div class="row">{children}</div>}
    </div>
  );
}
