package verify

import (
	"slices"
	"strings"
	"sync"

	"github.com/github/go-spdx/v2/spdxexp"
	"github.com/github/go-spdx/v2/spdxexp/spdxlicenses"

	"github.com/mathclaim/mcl/object"
)

// NormalizeLicense returns an SPDX expression in its standard spelling.
func NormalizeLicense(expression string) (string, error) {
	parts := strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(expression))
	known := slices.Concat(spdxlicenses.GetLicenses(), spdxlicenses.GetDeprecated(), spdxlicenses.GetExceptions(), []string{"AND", "OR", "WITH"})
	for i, part := range parts {
		if at := slices.IndexFunc(known, func(id string) bool { return strings.EqualFold(id, part) }); at >= 0 {
			parts[i] = known[at]
		}
	}
	normal := strings.NewReplacer("( ", "(", " )", ")").Replace(strings.Join(parts, " "))
	if valid, _ := spdxexp.ValidateLicenses([]string{normal}); !valid || normal == "" {
		return "", object.Errorf(object.BadInput, string(BlockUnknownLicense), "%q is not an SPDX licence", expression).
			WithRemedy("use an ID such as CC-BY-4.0, CC0-1.0, Apache-2.0 or MIT, or LicenseRef-NAME for terms of your own")
	}
	return normal, nil
}

// Families of licence, by the start of their SPDX IDs. A licence outside both
// lists may well allow redistribution, but a public release fails closed.
var (
	openFamilies = []string{
		"0BSD", "AFL-", "AGPL-", "Apache-", "Artistic-2", "BlueOak-", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "CC-BY-1", "CC-BY-2",
		"CC-BY-3", "CC-BY-4", "CC-BY-SA-", "CC-PD", "CC0-", "CDLA-", "CECILL-", "EPL-", "EUPL-", "GFDL-", "GPL-", "ISC", "LGPL-",
		"LPPL-", "MIT", "MPL-", "ODbL-", "ODC-By-", "PDDL-", "Unlicense", "UPL-", "WTFPL", "Zlib",
	}
	shareOnlyFamilies = []string{"CC-BY-NC-", "CC-BY-ND-"}
)

type licenseTerms struct{ known, redistributable, open bool }

// termsByExpression spares parsing the same few expressions for every object.
var termsByExpression sync.Map

func termsOf(expression string) licenseTerms {
	if terms, ok := termsByExpression.Load(expression); ok {
		return terms.(licenseTerms)
	}
	var terms licenseTerms
	if ids, err := spdxexp.ExtractLicenses(expression); err == nil && expression != "" {
		terms.known = slices.ContainsFunc(ids, func(id string) bool { return !strings.Contains(id, "LicenseRef-") })
		terms.open = satisfiedBy(expression, ids, openFamilies)
		terms.redistributable = satisfiedBy(expression, ids, slices.Concat(openFamilies, shareOnlyFamilies))
	}
	termsByExpression.Store(expression, terms)
	return terms
}

func satisfiedBy(expression string, ids, families []string) bool {
	allowed := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return !slices.ContainsFunc(families, func(family string) bool { return strings.HasPrefix(id, family) })
	})
	satisfied, err := spdxexp.Satisfies(expression, allowed)
	return err == nil && satisfied
}

// KnownLicense reports whether an expression names licences on the SPDX list.
func KnownLicense(expression string) bool { return termsOf(expression).known }

// Redistributable reports whether a licence is known to let anyone pass on copies.
func Redistributable(expression string) bool { return termsOf(expression).redistributable }

// OpenLicense reports whether a licence also allows derived works for any purpose.
func OpenLicense(expression string) bool { return termsOf(expression).open }
