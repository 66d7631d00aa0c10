package importer

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// A sign or unit may stand on either side, and "45,-" is how much of Europe writes 45.
	numberWithUnits = regexp.MustCompile(`^([^\d.,]*\pL\.|[^\d.,]*)\s*([.,]?\d(?:[\d.,' ]*\d)?)(?:[.,/]-)?\s*([^\d.,]\D*)?$`)
	// Groups of two are India's, as in 1,00,000.
	groupedDigits    = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([.,' ]\d{2,3})*[.,' ]\d{3})$`)
	oneMarkThenThree = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	scientific       = regexp.MustCompile(`^\d(\.\d{1,20})?[eE][-+]?\d\d?$`)
	plainMarks       = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "’", "'", "−", "-")
)

// scaled is a cell's number times ten to the power of decimals, exactly. It may carry any of units.
func (c cell) scaled(decimals int, units ...string) (int64, error) {
	if c.text == "" {
		return 0, nil
	}
	if scientific.MatchString(c.text) {
		exact, _ := new(big.Rat).SetString(c.text)
		places, _ := exact.FloatPrec()
		c.text = exact.FloatString(places)
	}
	parts := numberWithUnits.FindStringSubmatch(plainMarks.Replace(c.text))
	if parts == nil || strings.HasPrefix(c.text, "#") { // a spreadsheet's error, such as #DIV/0!
		return 0, fmt.Errorf("%.40q is not a number", c.text)
	}
	if strings.ContainsAny(parts[1], "-(") {
		return 0, fmt.Errorf("%.40q must not be negative", c.text)
	}
	for _, unit := range []string{parts[1], parts[3], c.unit} {
		unit = strings.Trim(unit, ". ")
		if unit != "" && !slices.ContainsFunc(units, func(known string) bool { return strings.EqualFold(known, unit) }) {
			return 0, fmt.Errorf("%.40q is in %.20q, and must be in %s", c.text, unit, append(units, "plain figures")[0])
		}
	}
	return shifted(parts[2], decimals)
}

func shifted(number string, decimals int) (int64, error) {
	whole, fraction := splitAtDecimalMark(number)
	if oneMarkThenThree.MatchString(number) {
		switch comma := strings.Contains(number, ","); {
		case comma && decimals == 0:
			whole, fraction = number, ""
		case comma || decimals < 3:
			return 0, fmt.Errorf("%q could have three decimals or be %s; write it with no thousands mark, and at most %d decimals after a point", number, whole+fraction, decimals)
		}
	}
	if !groupedDigits.MatchString(whole) || fold(fraction) != fraction {
		return 0, fmt.Errorf("%.40q is not a number", number)
	}
	if fraction = strings.TrimRight(fraction, "0"); len(fraction) > decimals {
		return 0, fmt.Errorf("%.40q has more than %d decimals", number, decimals)
	}
	value, err := strconv.ParseInt("0"+fold(whole)+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is too large", number)
	}
	return value, nil
}

// splitAtDecimalMark takes the last point or comma as that, unless it also stands earlier.
func splitAtDecimalMark(number string) (whole, fraction string) {
	at := strings.LastIndexAny(number, ".,")
	if at < 0 || strings.IndexByte(number, number[at]) < at {
		return number, ""
	}
	return number[:at], number[at+1:]
}

// degrees is a coordinate as api.ParseLocation reads it.
func degrees(text string) string {
	return strings.NewReplacer(",", ".", "−", "-", "°", "").Replace(text)
}
