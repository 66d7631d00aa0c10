package main

const introduction = "Tiffin takes food and grocery orders, sends them to kitchens, dispatches couriers and keeps the books. " +
	"Apps call a router, which finds the city that a request is for.\n\n" +

	"- **Bodies** are JSON. An unknown field in a request is an error, but a later release may add fields to a reply. " +
	"A body may have 256 KiB, and that of a menu or restaurant 1 MiB.\n" +
	"- **Money** is a whole number of the city's minor unit, such as paise or cents. Times are RFC 3339, and ids are strings.\n" +
	"- **An order** has one child for each courier's trip. Kitchens and couriers act on children.\n" +
	"- **Pages** have a `nextCursor`, which is null on the last. Pass it as `cursor`.\n" +
	"- **Retries** of a write are safe if it has an `Idempotency-Key`. After `outcome_unknown`, repeat the request with the same key.\n" +
	"- **Errors** are RFC 9457 problems. Act on `code`; `detail` names the field and the cause. " +
	"Somebody else's order, restaurant or courier is `not_found`, and a method that a path does not have is `method_not_allowed`.\n" +
	"- **`Tiffin-Request-Id`** in a reply is the name under which the request is logged."

var securitySchemes = map[string]map[string]string{
	"bearer": {
		"type": "http", "scheme": "bearer", "bearerFormat": "JWT",
		"description": "A token with the claims `sub`, `role` and `exp`, and optionally `iat` and `cities`, which confines it to those cities. " +
			"`role` is customer, restaurant, courier, support or operator. A restaurant's or courier's `sub` is its id.",
	},
	"accessToken": {
		"type": "apiKey", "in": "query", "name": "access_token",
		"description": "The same token, for streams alone, since an EventSource cannot set headers.",
	},
}
