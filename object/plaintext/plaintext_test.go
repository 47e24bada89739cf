package plaintext

import "testing"

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"":                         "",
		"a":                        "a",
		"\ufeff":                   "",
		"\ufeffő\r\n":              "ő\r\n",
		"\xff\xfeQ\x01\r\x00":      "ő\r",
		"\xfe\xff\x01Q":            "ő",
		"a\ufeff":                  "a\ufeff",
		"Erd\xf5s":                 "Erd\xf5s",
		"\ufeffErd\xf5s":           "Erd\xf5s",
		"\xff\xfe\x35\xd8\x5c\xdd": "𝕜",
	} {
		if got := string(Decode([]byte(saved))); got != want {
			t.Errorf("%q reads as %q, want %q", saved, got, want)
		}
	}
}

func TestShortenCutsBetweenCharacters(t *testing.T) {
	for limit, want := range map[int]string{0: "…", 4: "Erd…", 5: "Erdő…", 6: "Erdős"} {
		if got := Shorten("Erdős", limit); got != want {
			t.Errorf("at %d: %q, want %q", limit, got, want)
		}
	}
}
