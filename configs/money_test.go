package configs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tiffin/configs"
)

func TestMoneyIsWrittenInTheCitysCurrencyAndLocale(t *testing.T) {
	for style, want := range map[configs.MoneyStyle]string{
		{Currency: "INR"}:                  "₹123,456.78",
		{Currency: "INR", Locale: "en-IN"}: "₹1,23,456.78",
		{Currency: "EUR", Locale: "de-DE"}: "123.456,78\u00a0€",
		{Currency: "CAD", Locale: "en-CA"}: "$123,456.78",
		{Currency: "JPY"}:                  "¥12,345,678",
		{Currency: "KWD"}:                  "KWD\u00a012,345.678",
	} {
		if got := style.Format(12345678); got != want {
			t.Errorf("%+v: got %q, want %q", style, got, want)
		}
	}
}

func TestALocaleIsRespeltOrRefused(t *testing.T) {
	boundary, err := filepath.Abs("examples/blr.geojson")
	if err != nil {
		t.Fatal(err)
	}
	for locale, want := range map[string]string{"pt_br": "pt-BR", "es-419": "es-419", "english": "", "xx": "", "en-u-nu-arab": ""} {
		path := filepath.Join(t.TempDir(), "city.toml")
		text := "id = 'a'\nnumber = 1\nname = 'A'\ncurrency = 'EUR'\ntimezone = 'UTC'\nboundary = '" + boundary + "'\nlocale = '" + locale + "'\n"
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		city, err := configs.LoadCity(path)
		if want == "" && (err == nil || !strings.Contains(err.Error(), "locale:")) || want != "" && city.Locale != want {
			t.Errorf("%s: got %q and %v", locale, city.Locale, err)
		}
	}
}
