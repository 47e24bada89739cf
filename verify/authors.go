package verify

import (
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A statementHistory is every version of a claim's formalizations. A withheld one has no body.
type statementHistory []filed[*object.Formalization]

func readHistory(g object.Graph, versions []object.Record) (statementHistory, error) {
	history := make(statementHistory, len(versions))
	for i, version := range versions {
		item, _, err := open[*object.Formalization](g, version)
		if err != nil {
			return nil, err
		}
		history[i] = filed[*object.Formalization]{version, item.body}
	}
	return history, nil
}

func isUnread(version filed[*object.Formalization]) bool { return version.body == nil }

func (h statementHistory) bodyOf(version object.CID) *object.Formalization {
	for _, item := range h {
		if item.CID == version {
			return item.body
		}
	}
	return nil
}

// Authors returns who brought a statement about: the actor of each version that
// changed its text or its meaning, in this formalization or in any other of the
// claim that has ever said the same. Re-pinning or relicensing it is not writing it.
// A declaration that was checked in a git repository has the authors of its commits.
func Authors(g object.Graph, formalization object.Record) ([]string, error) {
	versions, err := g.Versions(formalization.Entity)
	if err == nil && len(formalization.About) > 0 {
		versions, err = g.About(formalization.About[0], object.KindFormalization)
	}
	if err != nil {
		return nil, err
	}
	file := &dossier{graph: g}
	if file.history, err = readHistory(g, versions); err != nil {
		return nil, err
	}
	for _, version := range file.history {
		if !isUnread(version) && !version.IsReading() && file.history.isHead(version) {
			if _, err := file.readBinding(&version); err != nil {
				return nil, err
			}
		}
	}
	return file.authorsOf(filed[*object.Formalization]{formalization, file.history.bodyOf(formalization.CID)}), nil
}

func (d *dossier) authorsOf(statement filed[*object.Formalization]) []string {
	h, same := d.history, d.same.trusted
	alike := append([]object.EntityID{statement.Entity}, statement.About[min(len(statement.About), 1):]...)
	for _, version := range h {
		// One that is withheld could be the original of a copy.
		if isUnread(version) || !isUnread(statement) && statement.body.Elaborated() && same.alike(version.body.StatementHash, statement.body.StatementHash) {
			alike = append(alike, version.Entity)
		}
	}
	authors := []string{}
	for _, version := range h {
		binding := version.Entity
		if version.IsReading() {
			binding = version.About[1]
		}
		switch bound := d.bound[binding]; {
		case !slices.Contains(alike, version.Entity):
		case bound.InGit && !isUnread(version) && version.body.Source.IsZero():
			authors = append(authors, bound.Authors...)
		case h.changes(version):
			authors = append(authors, version.Actor.String())
			if version.Origin != nil && version.Origin.Author != "" {
				authors = append(authors, version.Origin.Author)
			}
		}
	}
	slices.Sort(authors)
	return slices.Compact(authors)
}

// changes reports whether a version says something that none of its parents does.
func (h statementHistory) changes(version filed[*object.Formalization]) bool {
	now := version.body
	return now == nil || !slices.ContainsFunc(version.Parents, func(parent object.Mention) bool {
		was := h.bodyOf(parent.CID)
		return was != nil && was.Source == now.Source && was.Module == now.Module && was.Theorem == now.Theorem &&
			(!was.Elaborated() || was.StatementHash == now.StatementHash)
	})
}
