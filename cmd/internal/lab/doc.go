// Package lab holds the tools that exercise a cell. What an operator runs against a real city is in ops.
//
//   - apitest tests the whole API against real nodes.
//   - bench measures a cell beside the systems that it is compared with.
//   - chaos breaks a cell under load, and then checks its guarantees.
//   - cluster runs a whole deployment on loopback, as real processes, for the other tools and the tests.
//   - consumers stands in for the Kafka broker and the webhook endpoints that a city sends its events to.
//   - demo runs two cities with simulated traffic, for a person to watch and try.
//   - lintrules has the project's own rules for the linter.
//   - replay plays recorded days of deliveries on a virtual clock, to measure dispatch and estimates.
//   - reportstyle is the style that the HTML reports of chaos and replay share.
//   - sandbox is a local payment provider that speaks Stripe's protocol.
package lab
