/** @type {(options: Record<string, unknown>) => unknown} */
const startSwaggerUI = Reflect.get(window, "SwaggerUIBundle");

startSwaggerUI({
  url: "/openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  filter: true,
  // Otherwise the page would send its address to an outside validator.
  validatorUrl: null,
  // A link must not be able to show another site's document here, where a reader types tokens.
  queryConfigEnabled: false,
});
