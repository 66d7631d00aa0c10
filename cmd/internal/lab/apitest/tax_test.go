package apitest

import (
	"encoding/json"
	"testing"
)

func TestATaxRateMayBeFinerThanBasisPoints(t *testing.T) {
	t.Parallel()
	c := start(t)
	const put = "PUT /restaurants/blr.mart/menu"
	menu := func(rate string) string { return `{"items":[{"id":"cake","name":"Cake","price":20000,` + rate + `}]}` }
	const cart = `{"restaurantId":"blr.mart","items":[{"itemId":"cake","quantity":1}],"address":{"lat":12.97,"lng":77.59}}`
	c.play("", []step{
		{mart, put, menu(`"taxPartsPerMillion":88750`), 200, `{"menuVersion":2}`},
		{asha, "POST /quotes", cart, 201, `{"tax":1775}`},
		{mart, put, menu(`"taxPartsPerMillion":88750,"taxBasisPoints":887`), 422, `{"code":"invalid_menu"}`},
		{mart, put, menu(`"taxPartsPerMillion":88750,"taxBasisPoints":0`), 422, `{"code":"invalid_menu"}`},
		{mart, put, menu(`"taxPartsPerMillion":0,"taxBasisPoints":500`), 422, `{"code":"invalid_menu"}`},
		{mart, put, menu(`"taxPartsPerMillion":1000100`), 422, `{"code":"invalid_menu"}`},
		{mart, put, menu(`"taxPartsPerMillion":-100`), 422, `{"code":"invalid_menu"}`},
	})

	read, err := json.Marshal(c.as(anyone).get("/restaurants/blr.mart/menus/2").is(200, "").at("items"))
	if err != nil {
		t.Fatal(err)
	}
	c.play("", []step{
		{mart, put, `{"items":` + string(read) + `}`, 200, `{"menuVersion":2}`},
		// These three are one menu, and a program that knows only basis points can read it.
		{mart, put, menu(`"taxPartsPerMillion":50000`), 200, `{"menuVersion":3}`},
		{mart, put, menu(`"taxBasisPoints":500`), 200, `{"menuVersion":3}`},
		{mart, put, menu(`"taxPartsPerMillion":50000,"taxBasisPoints":500`), 200, `{"menuVersion":3}`},
		{anyone, "GET /restaurants/blr.mart/menus/3", "", 200, `{"items":[{"taxBasisPoints":500}]}`},
	})
}
