package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func TestTheFilesThatContributorsAndAuditorsAreSentToExist(t *testing.T) {
	for page, least := range map[string]int{"docs/architecture.md": 50, "docs/contributing.md": 2} {
		named := regexp.MustCompile("`([\\w/*]+/[\\w*]+\\.(?:go|lean|c))`").FindAllStringSubmatch(readDoc(t, page), -1)
		if len(named) < least {
			t.Errorf("%s names only %d files", page, len(named))
		}
		for _, name := range named {
			found, _ := filepath.Glob(filepath.Join(mcltest.Checkout(), name[1]))
			if len(found) == strings.Count(strings.Join(found, " "), "_test.go") {
				t.Errorf("%s names %s, which is not there", page, name[1])
			}
		}
	}
}
