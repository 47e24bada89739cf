package releases

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mathclaim/mcl/cmd/internal/credit"
	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "release publish-metadata", MCP: "release.publish_metadata",
		Summary: "Write a release's citation and disclosure",
		Help: `It gives CITATION.cff, and DISCLOSURE.md, which says who and what wrote, proved, reviewed and
checked the release, with models named as models. With -o it writes them into a folder.
It uploads nothing.`,
		Example: "mcl release publish-metadata --tag v1\nmcl release publish-metadata v1.mclpack -o metadata --title \"Sums of odd numbers\"",
	}, publishMetadata)
}

type metadataInput struct {
	source
	Output work.Path `json:"output" short:"o" help:"the folder to write (default: print them)"`
	Title  string    `json:"title" help:"the title to cite it by"`
}

type metadata struct {
	Citation   string `json:"citation"`
	Disclosure string `json:"disclosure"`
	Path       string `json:"path,omitempty"`
}

func (m metadata) Text(p *porcelain.Printer) {
	if m.Path != "" {
		p.Linef("wrote %s and %s; nothing was uploaded", filepath.Join(m.Path, "CITATION.cff"), filepath.Join(m.Path, "DISCLOSURE.md"))
		return
	}
	p.Block("", m.Citation+"\n"+m.Disclosure)
}

func (m metadata) write(folder *export.Folder, prefix string) error {
	return cmp.Or(folder.WriteFile(prefix+"CITATION.cff", []byte(m.Citation)), folder.WriteFile(prefix+"DISCLOSURE.md", []byte(m.Disclosure)))
}

func (e *edition) writeFolder(dir, format string, fill func(*export.Folder) error) (*export.Index, error) {
	origin := export.Origin{Tag: e.Release.Cover.Tag, Release: e.Release.CID.String(), Public: e.Release.Manifest.Public, Reported: e.Reported}
	return export.Write(dir, format, &export.Release{Origin: origin}, fill)
}

func publishMetadata(ctx context.Context, s *porcelain.Session, in metadataInput) (out metadata, err error) {
	err = in.read(ctx, s, "", func(e *edition) error {
		c, err := e.credits()
		if err != nil {
			return err
		}
		if out, err = e.metadata(c, in.Title); err != nil || in.Output == "" {
			return err
		}
		out.Path = string(in.Output)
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

func (e *edition) metadata(c *credit.Roll, title string) (metadata, error) {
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
	return metadata{Citation: string(encoded), Disclosure: e.disclosure(c)}, err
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
