package ingest

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/mathclaim/mcl/verify"
)

// licenses finds each record's licence. Its maps spare asking twice.
type licenses struct {
	in       *Input
	fallback string
	spelled  map[string]string
	byFolder map[string]string
}

func newLicenses(in *Input, fallback string) (l licenses, err error) {
	l = licenses{in: in, spelled: map[string]string{"": ""}, byFolder: map[string]string{}}
	if fallback != "" {
		l.fallback, err = verify.NormalizeLicense(fallback)
	}
	return l, err
}

// of prefers the record's own word, then the user's, then the nearest LICENSE file.
func (l licenses) of(r *Record) string {
	license := cmp.Or(l.normal(r.License, r.Place), l.fallback)
	// One named file may merely sit beside some other work's licence.
	if license == "" && !l.in.plan.format.OwnLicense && l.in.File == "" {
		return l.ofFolder(path.Dir(r.File))
	}
	return license
}

var notInLicenseID = regexp.MustCompile(`[^A-Za-z0-9.]+`)

// normal spells a licence as SPDX does. One that SPDX does not know is kept by name, and grants nothing.
func (l licenses) normal(stated string, at Place) string {
	stated = OneLine(stated)
	if normal, ok := l.spelled[stated]; ok {
		return normal
	}
	dashed := strings.Trim(notInLicenseID.ReplaceAllString(stated, "-"), "-")
	normal, err := verify.NormalizeLicense(stated)
	if err != nil {
		normal, err = verify.NormalizeLicense(dashed)
	}
	if err != nil {
		normal = "LicenseRef-" + cmp.Or(dashed[:min(len(dashed), 80)], "unknown")
		l.in.Warn(at, "%q is not an SPDX licence, so it is kept as %s, which allows no public release", stated, normal)
	}
	l.spelled[stated] = normal
	return normal
}

func (l licenses) ofFolder(folder string) string {
	license, known := l.byFolder[folder]
	if known {
		return license
	}
	found := false
	for _, name := range []string{"LICENSE", "LICENSE.md", "LICENSE.txt", "LICENCE", "COPYING"} {
		if file := path.Join(folder, name); !found && l.in.Has(file) {
			found, license = true, LicenseOfText(l.in.Head(file, 600))
		}
	}
	if !found && folder != "." {
		license = l.ofFolder(path.Dir(folder))
	}
	l.byFolder[folder] = license
	return license
}

var licenseTitles = []struct {
	title *regexp.Regexp
	id    string
}{
	{regexp.MustCompile(`(?i)Apache License,? Version 2\.0|Apache 2\.0 license`), "Apache-2.0"},
	{regexp.MustCompile(`^(The )?MIT License`), "MIT"},
	{regexp.MustCompile(`Attribution-ShareAlike 4\.0 International`), "CC-BY-SA-4.0"},
	{regexp.MustCompile(`Attribution 4\.0 International`), "CC-BY-4.0"},
	{regexp.MustCompile(`CC0 1\.0 Universal`), "CC0-1.0"},
}

// LicenseOfText recognises a few common licences by their titles. Text that names two gives none.
func LicenseOfText(text string) (license string) {
	text = OneLine(text)
	for _, known := range licenseTitles {
		if known.title.MatchString(text) {
			if license != "" {
				return ""
			}
			license = known.id
		}
	}
	return license
}
