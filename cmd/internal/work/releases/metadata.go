package releases

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mathclaim/mcl/cmd/internal/credit"
	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Metadata is the text of CITATION.cff and DISCLOSURE.md.
type Metadata struct {
	Citation   string `json:"citation"`
	Disclosure string `json:"disclosure"`
	Path       string `json:"path,omitempty"`
}

func (m Metadata) write(folder *export.Folder, prefix string) error {
	return cmp.Or(folder.WriteFile(prefix+"CITATION.cff", []byte(m.Citation)), folder.WriteFile(prefix+"DISCLOSURE.md", []byte(m.Disclosure)))
}

func (e *edition) writeFolder(dir, format string, fill func(*export.Folder) error) (*export.Index, error) {
	origin := export.Origin{Tag: e.Release.Cover.Tag, Release: e.Release.CID.String(), Public: e.Release.Manifest.Public, Reported: e.Reported}
	return export.Write(dir, format, &export.Release{Origin: origin}, fill)
}

// WriteMetadata makes a release's citation and disclosure, and writes them into dir unless that is empty.
func WriteMetadata(ctx context.Context, s *work.Store, from packs.Source, title, dir string) (out Metadata, err error) {
	err = withEdition(ctx, s, from, "", func(e *edition) error {
		c, err := e.credits()
		if err != nil {
			return err
		}
		if out, err = e.metadata(c, title); err != nil || dir == "" {
			return err
		}
		out.Path = dir
		_, err = e.writeFolder(out.Path, "metadata", func(folder *export.Folder) error { return out.write(folder, "") })
		return err
	})
	return out, err
}

func (e *edition) credits() (*credit.Roll, error) {
	roll := credit.NewRoll(e.Graph)
	for _, status := range e.claims {
		roll.TakeReviews(status)
	}
	return roll, eachEntity(e.Graph, roll.Take)
}

func sorted(set map[string]bool) []string { return slices.Sorted(maps.Keys(set)) }

// A citationFile is the Citation File Format, version 1.2.0.
type citationFile struct {
	Format      string       `yaml:"cff-version"`
	Message     string       `yaml:"message"`
	Type        string       `yaml:"type"`
	Title       string       `yaml:"title"`
	Version     string       `yaml:"version"`
	Authors     []cffEntity  `yaml:"authors"`
	Identifiers []identifier `yaml:"identifiers"`
	License     string       `yaml:"license,omitempty"`
}

// A cffEntity has one name, since a login cannot be split into given and family names.
type cffEntity struct {
	Name string `yaml:"name"`
}

type identifier struct {
	Type        string `yaml:"type"`
	Value       string `yaml:"value"`
	Description string `yaml:"description"`
}

func (e *edition) metadata(c *credit.Roll, title string) (Metadata, error) {
	tag := e.Release.Cover.Tag
	citation := citationFile{
		Format: "1.2.0", Message: "If you use these results, please cite this release.", Type: "dataset",
		Title: cmp.Or(title, "Release "+tag+" of "+text.Count(len(e.claims), "mathematical claim")), Version: tag,
		Identifiers: []identifier{{"other", e.Release.CID.String(), "The CID of the release's manifest"}},
	}
	for _, name := range sorted(c.Authors) {
		citation.Authors = append(citation.Authors, cffEntity{name})
	}
	if len(citation.Authors) == 0 {
		citation.Authors = []cffEntity{{"anonymous"}}
	}
	// In this format a list of licences means a choice, so only a single plain one is given.
	for license := range c.Licenses {
		if len(c.Licenses) == 1 && verify.KnownLicense(license) && !strings.ContainsAny(license, " +") {
			citation.License = license
		}
	}
	encoded, err := yaml.Marshal(citation)
	return Metadata{Citation: string(encoded), Disclosure: e.disclosure(c)}, err
}

func (e *edition) disclosure(c *credit.Roll) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Disclosure for release %s\n\nManifest `%s`. ", plain(e.Release.Cover.Tag), e.Release.CID)
	if len(c.Models()) == 0 {
		text.WriteString("No contribution is recorded as a model's.")
	} else {
		fmt.Fprintf(&text, "These models contributed: %s.", plain(strings.Join(c.Models(), "; ")))
	}
	text.WriteString(" Names are as each writer gave them; only keys are checked.\n")
	for _, role := range object.CreditRole("").Values() {
		var names []string
		for _, contribution := range c.Contributions(object.CreditRole(role)) {
			names = append(names, plain(contribution.String()))
		}
		writeList(&text, credit.Heading(object.CreditRole(role)), names)
	}
	var licenses []string
	for _, license := range slices.Sorted(maps.Keys(c.Licenses)) {
		licenses = append(licenses, plain(license))
	}
	writeList(&text, "Licences", licenses)
	return text.String()
}
