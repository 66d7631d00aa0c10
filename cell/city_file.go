package cell

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
	"github.com/go-json-experiment/json"

	"tiffin/cell/payments/gateway"
	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

// CheckCity refuses a loaded city file with which a node would not start.
func CheckCity(config configs.City) error {
	_, _, err := readCity(config)
	return err
}

// readCity interprets the parts of a city file that the config loader cannot.
func readCity(config configs.City) (*geoindex.Zone, rules.Rules, error) {
	boundary, boundaryErr := geoindex.ParseZone(config.BoundaryGeoJSON)
	if boundaryErr != nil {
		boundaryErr = fmt.Errorf("%s: boundary: %s: %w", config.File, config.Boundary, boundaryErr)
	}
	currencyErr := gateway.CheckCurrency(config.Currency)
	if currencyErr != nil {
		currencyErr = fmt.Errorf("%s: currency: %w", config.File, currencyErr)
	}
	first, rulesErr := FirstRules(config)
	return boundary, first, errors.Join(boundaryErr, currencyErr, rulesErr)
}

// FirstRules returns the default rules, with a city file's [rules] table laid over them.
func FirstRules(config configs.City) (rules.Rules, error) {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(config.Rules)) {
		problems = append(problems, checkAmount(config, name))
	}
	if err := errors.Join(problems...); err != nil {
		return rules.Rules{}, err
	}
	patch, err := json.Marshal(config.Rules, json.Deterministic(true))
	if err != nil {
		return rules.Rules{}, fmt.Errorf("%s: rules: %w", config.File, refusal.OfJSON(err))
	}
	first, err := rules.Default().Patched(patch)
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return first, fmt.Errorf("%s: rules.%s", config.File, refused.Detail)
	}
	return first, err
}

// amountRules lists the rules that are money, as plainName spells them.
var amountRules = []string{
	"deliveryfee", "deliveryfeeperkm", "minimumorder", "courierpay", "courierpayperkm", "cashlimit", "maxcouriercash",
}

func plainName(rule string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(rule))
}

// checkAmount refuses money that is written as people write prices. A fee of 3.00 would otherwise pass for 3 cents.
func checkAmount(config configs.City, rule string) error {
	if !slices.Contains(amountRules, plainName(rule)) {
		return nil
	}
	var written string
	switch value := config.Rules[rule].(type) {
	case float64:
		written = strconv.FormatFloat(value, 'f', -1, 64)
	case string:
		written = value
	default:
		return nil
	}
	minorUnits := int64(250)
	if amount, err := currency.NewAmount(written, config.Currency); err == nil && amount.IsPositive() {
		if converted, err := amount.Int64(); err == nil {
			minorUnits = converted
		}
	}
	return fmt.Errorf("%s: rules.%s: money is a whole number of minor units, with no decimal point or quotes; for %s write %[2]s = %[4]d",
		config.File, rule, config.MoneyStyle().Format(minorUnits), minorUnits)
}
