package books

import (
	"net/http"
	"net/url"

	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/httpd/api"
)

// writer writes a report's amounts as its city does.
type writer struct{ locale string }

// writerFor asks for a city's locale. Only a router gives it, and without one money is written in English.
func writerFor(operator *client.Caller, city string) writer {
	var described api.City
	_ = operator.Do(http.MethodGet, "/cities/"+url.PathEscape(city), "", nil, &described)
	return writer{locale: described.Locale}
}

func (w writer) money(minorUnits int64, currency string) string {
	return configs.MoneyStyle{Currency: currency, Locale: w.locale}.Format(minorUnits)
}
