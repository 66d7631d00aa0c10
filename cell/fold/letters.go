package fold

// plainForms has what people type in place of the characters that Unicode does not decompose.
var plainForms = map[rune]string{
	// Apostrophes, and the Hebrew geresh
	'\'': "", '`': "", '‘': "", '’': "", 'ʼ': "", 'ʻ': "", '׳': "",

	// Latin
	'æ': "ae", 'ð': "d", 'đ': "d", 'ə': "e", 'ħ': "h", 'ı': "i", 'ł': "l", 'ø': "o", 'œ': "oe", 'þ': "th", 'ŧ': "t",

	// Arabic, with the forms that Persian and Urdu keyboards give
	'\u0640': "",       // tatweel, which only stretches a word
	'\u0671': "\u0627", // alef wasla: alef
	'\u0629': "\u0647", // ta marbuta: heh
	'\u06c1': "\u0647", // heh goal: heh
	'\u0649': "\u064a", // alef maksura: yeh
	'\u06cc': "\u064a", // Farsi yeh: yeh
	'\u06a9': "\u0643", // keheh: kaf

	// Hebrew's final letters, which a word that is half typed does not have
	'\u05da': "\u05db", // kaf
	'\u05dd': "\u05de", // mem
	'\u05df': "\u05e0", // nun
	'\u05e3': "\u05e4", // pe
	'\u05e5': "\u05e6", // tsadi

	// Indic scripts
	'\u093c': "",             // Devanagari nukta
	'\u0a3c': "",             // Gurmukhi nukta
	'\u0901': "\u0902",       // Devanagari candrabindu: anusvara
	'\u09ce': "\u09a4\u09cd", // Bengali khanda ta: ta and virama

	// Malayalam's chillus, which older keyboards type as a consonant, a virama and a joiner
	'\u0d7a': "\u0d23\u0d4d",
	'\u0d7b': "\u0d28\u0d4d",
	'\u0d7c': "\u0d30\u0d4d",
	'\u0d7d': "\u0d32\u0d4d",
	'\u0d7e': "\u0d33\u0d4d",
	'\u0d7f': "\u0d15\u0d4d",
}
