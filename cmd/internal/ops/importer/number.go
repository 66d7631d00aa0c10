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
	// India groups digits in twos, as in 1,00,000.
	groupedDigits    = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+|('\d{3})+|( \d{3})+)|[1-9]\d?(,\d\d)+,\d{3})$`)
	oneMarkThenThree = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	scientific       = regexp.MustCompile(`^\d(\.\d{1,20})?[eE][-+]?\d\d?$`)
	plainMarks       = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "−", "-")
)

// scaled returns a cell's number multiplied by ten to the power of decimals, exactly. The cell may name any of the units.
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
	// A number such as 1,235 or 1.235 is ambiguous: its mark may separate thousands or decimals.
	whole, fraction := splitAtDecimalMark(number)
	if oneMarkThenThree.MatchString(number) {
		switch comma := strings.Contains(number, ","); {
		case comma && decimals == 0:
			whole, fraction = number, ""
		case comma || decimals < 3:
			return 0, fmt.Errorf("%q could have three decimals or be %s; "+
				"write it with no thousands mark, and at most %d decimals after a point", number, whole+fraction, decimals)
		}
	}
	if !groupedDigits.MatchString(whole) || fold(fraction) != fraction {
		return 0, fmt.Errorf("%.40q is not a number", number)
	}
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > decimals {
		return 0, fmt.Errorf("%.40q has more than %d decimals", number, decimals)
	}
	padding := strings.Repeat("0", decimals-len(fraction))
	value, err := strconv.ParseInt("0"+fold(whole)+fraction+padding, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is too large", number)
	}
	return value, nil
}

// splitAtDecimalMark splits a number at its last point or comma. A mark that occurs twice separates thousands instead.
func splitAtDecimalMark(number string) (whole, fraction string) {
	at := strings.LastIndexAny(number, ".,")
	if at < 0 || strings.IndexByte(number, number[at]) < at {
		return number, ""
	}
	return number[:at], number[at+1:]
}

// degrees rewrites a coordinate into the form that api.ParseLocation reads.
func degrees(text string) string {
	return strings.NewReplacer(",", ".", "−", "-", "°", "").Replace(text)
}
