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

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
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
	Output porcelain.Path `json:"output" short:"o" help:"the folder to write (default: print them)"`
	Title  string         `json:"title" help:"the title to cite it by"`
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

// The roles that a disclosure tells apart, in its order.
const (
	roleSource    = "Authors of the sources"
	roleLineage   = "Sources"
	roleClaim     = "Wrote the claims"
	roleStatement = "Wrote the Lean statements"
	roleProof     = "Submitted the accepted proofs and refutations"
	roleReview    = "Reviewed"
	roleVerifier  = "Checked by"
	roleLesson    = "Wrote the lessons"
)

type credits struct {
	roles map[string]map[string]bool
	// authors are those who wrote content, models apart; licenses counts entities.
	authors, models map[string]bool
	licenses        map[string]int
}

func describeActor(actor object.Actor) string {
	details := slices.DeleteFunc([]string{string(actor.Kind), actor.Provider, actor.Model}, func(s string) bool { return s == "" })
	if len(details) == 0 {
		return actor.Name
	}
	return actor.Name + " (" + strings.Join(details, ", ") + ")"
}

func (c *credits) name(role, who string) {
	if c.roles[role] == nil {
		c.roles[role] = map[string]bool{}
	}
	c.roles[role][who] = true
}

func (c *credits) author(role string, version object.Record) {
	switch actor := version.Actor; {
	case version.Origin != nil:
		c.name(role, cmp.Or(version.Origin.Author, "an outside record")+", imported from "+version.Origin.Format)
		c.authors[actor.Name] = true
	case actor.Kind == object.Model || actor.Model != "":
		c.name(role, describeActor(actor))
		c.models[describeActor(actor)] = true
	default:
		c.name(role, describeActor(actor))
		c.authors[actor.Name] = true
	}
}

func (c *credits) take(version object.Record, body object.Body) {
	switch body := body.(type) {
	case *object.Source:
		c.name(roleLineage, strings.TrimSuffix(body.Title+", "+body.Locator, ", "))
		for _, author := range body.Authors {
			c.name(roleSource, author)
		}
	case *object.Claim:
		c.author(roleClaim, version)
	case *object.Formalization:
		c.author(roleStatement, version)
	case *object.Unit:
		c.author(roleLesson, version)
	case *object.Evidence:
		if !body.Settles() {
			return
		}
		if signer, _ := object.Signer(body); signer != "" {
			c.name(roleVerifier, "the kernel of Lean "+body.Check.Kernel+", as the key "+signer.Fingerprint()+" reports")
		}
		if body.Check.Replays.IsZero() {
			c.author(roleProof, version)
		}
	}
}

func (e *edition) credits() (*credits, error) {
	c := &credits{map[string]map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]int{}}
	err := eachEntity(e.Graph, func(versions, heads []object.Record) error {
		bodies := map[object.CID]object.CID{}
		for _, version := range versions {
			bodies[version.CID] = version.Body
			if version.License != "" && version.CID == heads[0].CID {
				c.licenses[version.License]++
			}
		}
		for _, version := range versions {
			// Marking or merging is not writing.
			if slices.ContainsFunc(version.Parents, func(parent object.Mention) bool { return bodies[parent.CID] == version.Body }) {
				continue
			}
			body, err := bodyOf(e.Graph, version)
			if err != nil {
				return err
			}
			c.take(version, body)
		}
		return nil
	})
	for _, status := range e.claims {
		for _, statement := range status.Statements {
			for _, review := range statement.Reviews {
				c.name(roleReview, review.String()+", "+cmp.Or(review.Fingerprint, "unsigned"))
				if review.Kind == object.Model {
					c.models[review.String()] = true
				}
			}
		}
	}
	return c, err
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

func (e *edition) metadata(c *credits, title string) (metadata, error) {
	tag := e.Release.Cover.Tag
	citation := citationFile{
		Format: "1.2.0", Message: "If you use these results, please cite this release.", Type: "dataset",
		Title: cmp.Or(title, "Release "+tag+" of "+porcelain.Count(len(e.claims), "mathematical claim")), Version: tag,
		Identifiers: []identifier{{"other", e.Release.CID.String(), "The CID of the release's manifest"}},
	}
	for _, name := range sorted(c.authors) {
		citation.Authors = append(citation.Authors, cffEntity{name})
	}
	if len(citation.Authors) == 0 {
		citation.Authors = []cffEntity{{"anonymous"}}
	}
	// In this format a list of licences means a choice, so only a single plain one is given.
	for license := range c.licenses {
		if len(c.licenses) == 1 && verify.KnownLicense(license) && !strings.ContainsAny(license, " +") {
			citation.License = license
		}
	}
	encoded, err := yaml.Marshal(citation)
	return metadata{Citation: string(encoded), Disclosure: e.disclosure(c)}, err
}

func (e *edition) disclosure(c *credits) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Disclosure for release %s\n\nManifest `%s`. ", plain(e.Release.Cover.Tag), e.Release.CID)
	if len(c.models) == 0 {
		text.WriteString("No contribution is recorded as a model's.")
	} else {
		fmt.Fprintf(&text, "These models contributed: %s.", plain(strings.Join(sorted(c.models), "; ")))
	}
	text.WriteString(" Names are as each writer gave them; only keys are checked.\n")
	for _, role := range []string{roleLineage, roleSource, roleClaim, roleStatement, roleProof, roleReview, roleVerifier, roleLesson} {
		names := sorted(c.roles[role])
		for i, name := range names {
			names[i] = plain(name)
		}
		writeList(&text, role, names)
	}
	var licenses []string
	for _, license := range slices.Sorted(maps.Keys(c.licenses)) {
		licenses = append(licenses, plain(license))
	}
	writeList(&text, "Licences", licenses)
	return text.String()
}
