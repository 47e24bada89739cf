// Package credit works out who contributed what. Names are as each writer gave them; only keys are checked.
package credit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Contribution is one party in one role.
type Contribution struct {
	Role     object.CreditRole `json:"role"`
	Name     string            `json:"name"`
	Kind     object.ActorKind  `json:"kind,omitempty"`
	Provider string            `json:"provider,omitempty"`
	Model    string            `json:"model,omitempty"`
	// Detail is a key, a locator or where it was imported from.
	Detail string `json:"detail,omitempty"`
}

// Who names the party, and a model as a model.
func (c Contribution) Who() string {
	details := slices.DeleteFunc([]string{string(c.Kind), c.Provider, c.Model}, func(s string) bool { return s == "" })
	if len(details) == 0 {
		return c.Name
	}
	return c.Name + " (" + strings.Join(details, ", ") + ")"
}

func (c Contribution) String() string { return strings.TrimSuffix(c.Who()+", "+c.Detail, ", ") }

// Heading introduces those who had a role.
func Heading(role object.CreditRole) string { return headings[role] }

var headings = map[object.CreditRole]string{
	object.CreditLiterature:      "Sources",
	object.CreditSourceAuthor:    "Authors of the sources",
	object.CreditClaimAuthor:     "Wrote the claims",
	object.CreditStatementAuthor: "Wrote the Lean statements",
	object.CreditProofAuthor:     "Submitted the accepted proofs and refutations",
	object.CreditGenerator:       "Generated files",
	object.CreditReviewer:        "Reviewed",
	object.CreditVerifier:        "Checked by",
	object.CreditLessonAuthor:    "Wrote the lessons",
}

// A Roll gathers the contributions to some entities.
type Roll struct {
	// Authors holds the names of those who wrote or imported content, models apart.
	Authors map[string]bool
	// Licenses counts the entities that name each licence.
	Licenses map[string]int
	// Sources are the current sources, each with its licence.
	Sources []Source

	graph         object.Graph
	contributions map[Contribution]bool
}

// A Source is a source with its licence.
type Source struct {
	*object.Source
	License string
}

// NewRoll returns an empty roll that reads bodies from g.
func NewRoll(g object.Graph) *Roll {
	return &Roll{Authors: map[string]bool{}, Licenses: map[string]int{}, graph: g, contributions: map[Contribution]bool{}}
}

// Take adds one entity, given all of its versions and its heads.
func (r *Roll) Take(versions, heads []object.Record) error {
	current, _ := object.Current(heads)
	if current.License != "" {
		r.Licenses[current.License]++
	}
	if current.Of == object.KindSource || current.Of == object.KindCredit {
		// These say who contributed, so a correction replaces what they said before.
		if current.Retracted {
			return nil
		}
		versions = []object.Record{current}
	}
	bodies := map[object.CID]object.CID{}
	for _, version := range versions {
		bodies[version.CID] = version.Body
	}
	for _, version := range versions {
		// Marking or merging is not writing.
		if slices.ContainsFunc(version.Parents, func(parent object.Mention) bool { return bodies[parent.CID] == version.Body }) {
			continue
		}
		body, err := object.Load[object.Body](r.graph, version.Body)
		if err != nil && !object.HasCode(err, object.CodeMissingObject) {
			return err
		}
		r.take(version, body)
	}
	return nil
}

func (r *Roll) take(version object.Record, body object.Body) {
	switch body := body.(type) {
	case *object.Source:
		r.Sources = append(r.Sources, Source{body, version.License})
		r.add(object.CreditLiterature, object.Actor{Name: body.Title}, body.Locator)
		for _, author := range body.Authors {
			r.add(object.CreditSourceAuthor, object.Actor{Name: author}, "")
		}
	case *object.Claim:
		r.wrote(object.CreditClaimAuthor, version)
	case *object.Formalization:
		r.wrote(object.CreditStatementAuthor, version)
	case *object.Unit:
		r.wrote(object.CreditLessonAuthor, version)
	case *object.Artifact:
		if body.CreatedBy != "" && version.Origin == nil {
			r.add(object.CreditGenerator, object.Actor{Name: body.CreatedBy}, "")
		}
	case *object.Credit:
		r.add(body.Role, body.Who, "as "+version.Actor.Name+" reports")
	case *object.Evidence:
		if !body.Settles() {
			return
		}
		if signer, _ := object.Signer(body); signer != "" {
			r.add(object.CreditVerifier, object.Actor{Name: "the kernel of Lean " + body.Check.Kernel}, "as the key "+signer.Fingerprint()+" reports")
		}
		if body.Check.Replays.IsZero() {
			r.wrote(object.CreditProofAuthor, version)
		}
	}
}

func isModel(actor object.Actor) bool { return actor.Kind == object.Model || actor.Model != "" }

func (r *Roll) add(role object.CreditRole, who object.Actor, detail string) {
	if isModel(who) {
		who.Kind = object.Model
	}
	r.contributions[Contribution{role, who.Name, who.Kind, who.Provider, who.Model, detail}] = true
}

func (r *Roll) wrote(role object.CreditRole, version object.Record) {
	if origin := version.Origin; origin != nil {
		r.add(role, object.Actor{Name: cmp.Or(origin.Author, "an outside record")}, "imported from "+origin.Format)
	}
	if version.Origin == nil || len(version.Parents) > 0 {
		r.add(role, version.Actor, "")
	}
	if !isModel(version.Actor) {
		r.Authors[version.Actor.Name] = true
	}
}

// TakeReviews adds a claim's reviewers, as the reader's policy names them.
func (r *Roll) TakeReviews(status verify.Status) {
	for _, statement := range status.Statements {
		for _, review := range statement.Reviews {
			r.add(object.CreditReviewer, object.Actor{Name: review.Reviewer, Kind: review.Kind}, cmp.Or(review.Fingerprint, "unsigned"))
		}
	}
}

// Contributions lists them by role and then by name. With roles, it lists only those.
func (r *Roll) Contributions(roles ...object.CreditRole) []Contribution {
	order := object.CreditRole("").Values()
	all := slices.AppendSeq([]Contribution{}, maps.Keys(r.contributions))
	all = slices.DeleteFunc(all, func(c Contribution) bool { return len(roles) > 0 && !slices.Contains(roles, c.Role) })
	slices.SortFunc(all, func(a, b Contribution) int {
		return cmp.Or(slices.Index(order, string(a.Role))-slices.Index(order, string(b.Role)), cmp.Compare(a.String(), b.String()))
	})
	return all
}

// Models names each model that had any role.
func (r *Roll) Models() []string {
	var models []string
	for contribution := range r.contributions {
		if contribution.Kind == object.Model {
			models = append(models, contribution.Who())
		}
	}
	slices.Sort(models)
	return slices.Compact(models)
}
