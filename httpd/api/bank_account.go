package api

// BankAccountOperations are the operations on the bank accounts of one kind of payee.
type BankAccountOperations struct {
	Put    *Operation[BankAccount, BankAccount]
	Get    *Operation[None, BankAccount]
	Remove *Operation[None, None]
}

// The operations on bank accounts.
var (
	RestaurantBankAccount = declareBankAccount("restaurant", "Restaurant")
	CourierBankAccount    = declareBankAccount("courier", "Courier")
)

func declareBankAccount(payee, inName string) BankAccountOperations {
	route := func(method, verb, summary, description string) Route {
		return Route{
			Name:        verb + inName + "BankAccount",
			Method:      method,
			Path:        "/" + payee + "s/{id}/bank-account",
			Roles:       operators,
			City:        CityInPartyID,
			Leader:      method != get,
			Section:     accountsSection,
			Summary:     summary + " a " + payee + "'s bank account",
			Description: description,
		}
	}
	const aboutRuns = "Payouts that runs have already made keep the account that they were made to."
	return BankAccountOperations{
		Put: declare(Operation[BankAccount, BankAccount]{
			Route:          route(put, "put", "Set", aboutRuns),
			ExampleRequest: exampleBankAccount,
			ExampleReply:   exampleBankAccount,
		}),
		Get:    declare(Operation[None, BankAccount]{Route: route(get, "get", "Read", ""), ExampleReply: exampleBankAccount}),
		Remove: declare(Operation[None, None]{Route: route(del, "remove", "Remove", aboutRuns+" An erasure removes those too.")}),
	}
}

// BankAccount is where a restaurant or courier is paid. Only operators see it.
type BankAccount struct {
	// The name in which the bank holds the account.
	Holder string `json:"holder" jsonschema:"maxLength=140"`
	// An IBAN, an account number, or an address such as UPI's. It starts with an ASCII letter or digit, and may also have
	// spaces and `./@_-`.
	Account string `json:"account" jsonschema:"maxLength=64"`
	// A BIC, IFSC, sort code or routing number, if the bank needs one. It has the same form as `account`.
	BankCode string `json:"bankCode,omitempty" jsonschema:"maxLength=64"`
}

var exampleBankAccount = BankAccount{Holder: "Dosa Corner Foods", Account: "001234567890", BankCode: "ABCD0001234"}
