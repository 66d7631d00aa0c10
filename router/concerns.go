package router

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/attention"
)

var concern = prometheus.NewDesc("tiffin_router_concern",
	"1 while tiffin status lists this code when it asks through this router.", []string{"city", "code"}, nil)

// selfReport returns what only this router knows about a city.
func (r *Router) selfReport(cityID string) attention.Router {
	var loaded dto.Metric
	_ = r.metrics.configLoaded.Write(&loaded) // a gauge never fails
	report := attention.Router{ConfigRefused: loaded.GetGauge().GetValue() == 0, Now: time.Now()}
	cities := r.cities.Load().list.Cities
	if i := slices.IndexFunc(cities, func(city api.City) bool { return city.ID == cityID }); i >= 0 {
		report.PublishableKey = cities[i].StripePublishableKey
	}
	for _, identity := range []*configs.Identity{r.toApps, r.toCells} {
		if identity != nil && (report.CertificateExpiresAt.IsZero() || identity.ExpiresAt().Before(report.CertificateExpiresAt)) {
			report.CertificateExpiresAt = identity.ExpiresAt()
		}
	}
	return report
}

// addSelfReport lets the node that is asked for a cell's health list this router's concerns with its own.
func (r *Router) addSelfReport(request *fasthttp.Request, cityID string) {
	if encoded, err := json.Marshal(r.selfReport(cityID)); err == nil {
		request.Header.SetBytesV(attention.RouterHeader, encoded)
	}
}

func (r *Router) collectConcerns(to chan<- prometheus.Metric, cityID string) {
	concerns := attention.NewList(cityID)
	concerns.AddRouter(r.selfReport(cityID), time.Now())
	counts := concerns.Counts()
	for _, kind := range attention.RouterKinds {
		count := counts[attention.Key{Code: kind.Code}]
		to <- prometheus.MustNewConstMetric(concern, prometheus.GaugeValue, float64(count), cityID, kind.Code)
	}
}
