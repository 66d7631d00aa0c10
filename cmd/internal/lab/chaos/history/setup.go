package history

// Setup is what the workload put into the city, or read from it, before the first order.
type Setup struct {
	Rules    Rules                      `json:"rules"`
	Menus    map[string]map[string]Dish `json:"menus"`   // by restaurant, and then by item
	Coupons  map[string]Coupon          `json:"coupons"` // by code
	Couriers []string                   `json:"couriers"`
	Meters   map[string]int64           `json:"meters"` // from each restaurant to the customers' door

	// The run sets these rules in a city of its own, once that is at version 2.
	DoorWaitSeconds int64 `json:"doorWaitSeconds"`
	CashLimit       int64 `json:"cashLimit"`
	MaxUnpaidOrders int64 `json:"maxUnpaidOrders"`
}

// Rules are those of a city's rules that decide money. They have the names that the API gives them.
type Rules struct {
	DeliveryFee           int64          `json:"deliveryFee"`
	DeliveryFeePerKm      int64          `json:"deliveryFeePerKm"`
	PricesIncludeTax      bool           `json:"pricesIncludeTax"`
	CommissionBasisPoints int64          `json:"commissionBasisPoints"`
	CourierPay            int64          `json:"courierPay"`
	CourierPayPerKm       int64          `json:"courierPayPerKm"`
	CancelRefundPercent   RefundPercents `json:"cancelRefundPercent"`

	QuoteSeconds           int64 `json:"quoteSeconds"`
	PaymentWindowSeconds   int64 `json:"paymentWindowSeconds"`
	AcceptWindowSeconds    int64 `json:"acceptWindowSeconds"`
	OfferSeconds           int64 `json:"offerSeconds"`
	PickupGraceSeconds     int64 `json:"pickupGraceSeconds"`
	PickupTimeoutSeconds   int64 `json:"pickupTimeoutSeconds"`
	DeliveryTimeoutSeconds int64 `json:"deliveryTimeoutSeconds"`
}

// RefundPercents is what a customer who cancels gets back, by the state that the child was in.
type RefundPercents struct {
	Accepted  int64 `json:"ACCEPTED"`
	Cooking   int64 `json:"COOKING"`
	Ready     int64 `json:"READY"`
	Collected int64 `json:"COLLECTED"`
}

// Dish is an item of a menu.
type Dish struct {
	Price              int64 `json:"price"`
	TaxBasisPoints     int64 `json:"taxBasisPoints"`
	TaxPartsPerMillion int64 `json:"taxPartsPerMillion,omitzero"` // in place of basis points
}

// Coupon is a discount and its limits, named as in the API. A limit of 0 is no limit.
type Coupon struct {
	Amount             int64  `json:"amount,omitzero"`
	Percent            int64  `json:"percent,omitzero"`
	RestaurantID       string `json:"restaurantId,omitempty"`
	MaxUses            int64  `json:"maxUses,omitzero"`
	MaxUsesPerCustomer int64  `json:"maxUsesPerCustomer,omitzero"`
}
