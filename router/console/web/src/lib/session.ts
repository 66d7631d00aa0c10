import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Api } from "./api";

export type Role = "customer" | "restaurant" | "courier" | "support" | "operator";

export interface Claims {
  sub: string;
  role: Role;
  cities?: string[];
}

export interface Session extends Claims {
  token: string;
  api: Api;
  leave(): void;
}

export const SessionContext = createContext<Session>(null!);
export const useSession = () => useContext(SessionContext);

/** What a token says of itself, which only chooses what to show. The server checks it. */
export function claimsOf(token: string): Claims | undefined {
  try {
    const payload = token.split(".")[1]!.replaceAll("-", "+").replaceAll("_", "/");
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(atob(payload), (letter) => letter.charCodeAt(0))));
  } catch {
    return undefined;
  }
}
