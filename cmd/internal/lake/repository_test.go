package lake

import "testing"

func TestARemoteBecomesAWebAddressWithNoSecret(t *testing.T) {
	for remote, want := range map[string]string{
		"https://x:token@example.org/a/b.git": "https://example.org/a/b",
		"git@example.org:a/b.git":             "https://example.org/a/b",
		"ssh://git@example.org:22/a/b/":       "https://example.org/a/b",
		"https://example.org:8443/a?token=x":  "https://example.org:8443/a",
		"/home/a/b.git":                       "",
		`C:\a\b`:                              "",
		"":                                    "",
	} {
		if got := webAddress(remote); got != want {
			t.Errorf("%s gave %q", remote, got)
		}
	}
}
