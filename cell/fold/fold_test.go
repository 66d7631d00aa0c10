package fold

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestWaysOfTypingANameAreEqual(t *testing.T) {
	for want, ways := range map[string][]string{
		"cafe zoe":   {"Café Zoë", "CAFE\u0301  ZOE\u0308", " Ｃａｆé\u3000Ｚｏｅ ", "ca\u00adfe\u00a0zoe"},
		"iskender":   {"İskender", "ISKENDER", "ıskender"},
		"weisswurst": {"Weißwurst", "WEIẞWURST", "WEISSWURST"},
		"pho dac":    {"Phở Đặc", "phở đặc"},
		"smorrebrod": {"Smørrebrød"},
		"zloty":      {"Złoty"},
		"joes":       {"Joe's", "Joe’s", "Joe´s", "Joe＇s"},
		"bar-b-q":    {"Bar–B‑Q"},
		"γυροσ":      {"Γύρος", "ΓΥΡΟΣ"},
		"свекла":     {"Свёкла"},
		"شاورما":     {"شَاوَرْمَا", "شـاورما"},
		"ارز":        {"أرز", "أَرُزّ"},
		"كفته":       {"كفتة", "کفته"},
		"חומוס":      {"חוּמוּס"},
		"らーめん":       {"ラーメン", "ﾗｰﾒﾝ"},
		"ぱん":         {"パン", "ﾊﾟﾝ", "ハ\u309aン"},
		"김치":         {"\u1100\u1175\u11b7\u110e\u1175"},
		"पिज्जा":     {"पिज़्ज़ा", "पि\u095b्\u095bा"},
		"65":         {"६५", "٦٥", "۶۵", "６５"},
	} {
		for _, typed := range append(ways, want) {
			if got := Text(typed); got != want {
				t.Errorf("Text(%q) = %q, want %q", typed, got, want)
			}
		}
	}
}

func TestMarksThatAreLettersStay(t *testing.T) {
	for _, pair := range [][2]string{{"केला", "कला"}, {"पूरी", "परी"}, {"புளி", "பளி"}, {"ข้าว", "ขาว"}, {"カギ", "カキ"}} {
		if strings.Contains(Text(pair[0]), Text(pair[1])) {
			t.Errorf("%s is found in %s", pair[1], pair[0])
		}
	}
}

func TestWords(t *testing.T) {
	for text, want := range map[string][]string{
		"Mac & Cheese (large), 7-Up": {"mac", "cheese", "large", "7", "up"},
		"मसाला डोसा":                 {"मसाला", "डोसा"},
		"特製BBQラーメン・大":                {"特製", "bbq", "らーめん", "大"},
		"ผัดไทยกุ้ง":                 {"ผัดไทยกุ้ง"},
		"🍕 !":                        nil,
	} {
		if got := Words(text); !slices.Equal(got, want) {
			t.Errorf("Words(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzWordsAreText(f *testing.F) {
	f.Add("Café\xff特製\u0301")
	f.Fuzz(func(t *testing.T, text string) {
		for _, word := range Words(text) {
			if word == "" || !utf8.ValidString(word) || strings.Contains(word, " ") {
				t.Errorf("%q has the word %q", text, word)
			}
		}
	})
}
