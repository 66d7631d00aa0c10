// Paying exactly once. The attempt is stored before it is sent, and is repeated, even after a reload, until
// Tiffin says yes or no. Pricing the cart afresh while that is open could order it twice.
import { useQuery } from "@tanstack/preact-query";
import { useEffect, useState } from "preact/hooks";
import { codeOf, passes, Refusal, reply } from "../lib/api";
import { fixed, useRefresh } from "../lib/queries";
import { useSession } from "../lib/session";
import { useStored } from "../lib/stored";

interface Attempt {
  quoteId: string;
  paymentMethodId: string;
}

/** A server error does not tell whether an earlier try placed the order. */
const isUndecided = (error: Error) => passes(error) || (error instanceof Refusal && error.status >= 500);

export type Placing = ReturnType<typeof usePlacing>;

export function usePlacing(placed: (orderId: string) => void) {
  const { api, sub } = useSession();
  const refresh = useRefresh();
  const [attempt, setAttempt] = useStored<Attempt | undefined>(`attempt.${sub}`, undefined);
  const [refusal, setRefusal] = useState<Error | null>(null);

  async function send(body: Attempt) {
    try {
      return (
        await reply(api.POST("/orders", { params: { header: { "Idempotency-Key": `order-${body.quoteId}` } }, body }))
      ).orderId;
    } catch (error) {
      // Another tab has ordered it, or this one did before its key was forgotten.
      if (codeOf(error) === "quote_used" || codeOf(error) === "key_reused") return body.quoteId;
      throw error;
    }
  }
  const sending = useQuery({
    queryKey: ["attempt", attempt],
    queryFn: () => send(attempt!),
    enabled: !!attempt,
    retry: (_, error) => isUndecided(error),
    ...fixed,
    gcTime: 0,
  });
  const { data: orderId, error, failureReason } = sending;

  useEffect(() => {
    // If the token has expired, the attempt is sent again with the next token.
    if (!orderId && !(error instanceof Refusal && error.status !== 401)) return;
    setAttempt(undefined);
    setRefusal(error);
    if (orderId) placed(orderId);
    else void refresh();
  }, [orderId, error]);

  return { open: !!attempt, delay: failureReason, refusal, place: setAttempt };
}
