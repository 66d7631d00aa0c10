package httpd

import "tiffin/raftfsm/order"

// handler returns the body of a success, or nil if it has answered by itself.
type handler func(*call) (reply any, err error)

// handlers has one entry for each of api.Routes.
var handlers = map[string]handler{
	"browse":            browse,
	"getRestaurant":     getRestaurant,
	"getMenu":           getMenu,
	"putRestaurant":     putRestaurant,
	"putMenu":           putMenu,
	"putAvailability":   putAvailability,
	"listSlots":         listSlots,
	"pauseRestaurant":   pauseRestaurant,
	"listKitchenOrders": listKitchenOrders,
	"streamKitchen":     streamKitchen,

	"getRules":     getRules,
	"patchRules":   patchRules,
	"pauseCity":    pauseCity,
	"getCityPause": getCityPause,
	"putCoupon":    putCoupon,
	"getCoupon":    getCoupon,
	"startAudit":   startAudit,
	"getAudit":     getAudit,
	"stepClock":    stepClock,

	"quote":         quote,
	"place":         place,
	"listOrders":    listOrders,
	"getOrder":      getOrder,
	"getHistory":    getHistory,
	"streamOrder":   streamOrder,
	"accept":        act(order.Accept),
	"reject":        act(order.Reject),
	"cook":          act(order.Cook),
	"ready-time":    act(order.Revise),
	"ready":         act(order.MarkReady),
	"collect":       act(order.Collect),
	"deliver":       act(order.Deliver),
	"release":       act(order.Release),
	"undeliverable": act(order.Undeliverable),
	"cancel":        act(order.Cancel),
	"reassign":      reassign,

	"openGroup":     openGroup,
	"getGroup":      getGroup,
	"joinGroup":     joinGroup,
	"removeMember":  removeMember,
	"putGroupItems": putGroupItems,
	"quoteGroup":    quoteGroup,

	"putCourier":     putCourier,
	"reportPosition": reportPosition,
	"declareShift":   declareShift,
	"getCourier":     getCourier,
	"streamCourier":  streamCourier,
	"acceptOffer":    answerOffer(true),
	"declineOffer":   answerOffer(false),

	"refund":       refund,
	"settleDebt":   adjust(order.SettleDebt),
	"writeOffDebt": adjust(order.WriteOffDebt),
	"repayRefund":  adjust(order.RepayRefund),
	"chargeBack":   adjust(order.ChargeBack),
	"checkPayment": checkPayment,
	"hearProvider": hearProvider,
	"listDebts":    listDebts,
	"listPayments": listPayments,
	"listCards":    listCards,
	"forgetCard":   forgetCard,

	"getBooks":            getBooks,
	"getEntries":          getEntries,
	"payRestaurant":       recordPayout(order.Restaurant),
	"payCourier":          recordPayout(order.Courier),
	"restaurantStatement": getStatement(order.Restaurant),
	"courierStatement":    getStatement(order.Courier),
}
