package tracked

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/object"
)

// A Record is the file of one review or decision.
type Record struct {
	// Name is the claim's, for people.
	Name string `json:"name"`
	// Docstring names a declaration, if the claim is its docstring.
	Docstring string           `json:"docstring,omitempty"`
	Review    *object.Review   `json:"review,omitempty"`
	Decision  *object.Decision `json:"decision,omitempty"`
	File      string           `json:"-"`
}

// A claimFile is a claim that neither a blueprint nor a docstring holds.
type claimFile struct {
	Name         string          `json:"name"`
	Entity       object.EntityID `json:"entity"`
	License      string          `json:"license,omitempty"`
	Claim        *object.Claim   `json:"claim"`
	Declarations []binding       `json:"declarations"`
}

type binding struct {
	Name    string          `json:"name,omitempty"`
	Entity  object.EntityID `json:"entity"`
	Module  string          `json:"module,omitempty"`
	Theorem string          `json:"theorem"`
}

// Written says what went into the repository.
type Written struct {
	Files []string `json:"files"`
	// LeftOut says of each claim that cannot go there why not.
	LeftOut []string `json:"left_out"`
}

// Track writes all that the repository lacks. The policy goes too if asked for, or if it has none.
func Track(ctx context.Context, s *work.Store, withPolicy bool) (Written, error) {
	out, p := Written{LeftOut: []string{}}, project(lake.FindDir(s.Dir))
	if p == "" {
		return out, projects.ErrNoProject(s.Dir)
	}
	w, err := newWriter(p, s.DryRun)
	if err == nil && (withPolicy || !p.isTracked()) {
		err = w.writePolicy(s.Root)
	}
	if err != nil {
		return out, err
	}
	for id, err := range s.View.Entities(object.KindClaim) {
		obstacle := ""
		if err = cmp.Or(err, ctx.Err()); err == nil {
			obstacle, err = w.writeClaim(s, id)
		}
		if err != nil {
			return out, err
		} else if obstacle != "" {
			out.LeftOut = append(out.LeftOut, obstacle)
		}
	}
	out.Files = w.written
	return out, nil
}

func (p project) isTracked() bool {
	_, err := os.Stat(p.path(policyFile))
	return p != "" && err == nil
}

// Keep writes what is new about some claims, if the project is tracked. The store has it already, so a failure is only a note.
func Keep(s *work.Store, claims ...object.EntityID) {
	p := project(lake.FindDir(s.Dir))
	if !p.isTracked() || s.DryRun || s.Agent {
		return
	}
	w, err := newWriter(p, false)
	for _, claim := range claims {
		obstacle := ""
		if err == nil {
			obstacle, err = w.writeClaim(s, claim)
		}
		if obstacle != "" {
			s.Notef("left out of %s/: %s", Folder, obstacle)
		}
	}
	if err != nil {
		s.Notef("not all was written to %s/ (%v); `mcl track` tries again", Folder, err)
	}
	for _, file := range w.written {
		s.Notef("wrote %s; commit it", file)
	}
}

// writeClaim writes a claim with its reviews and decisions, or says what is in the way.
func (w *writer) writeClaim(s *work.Store, id object.EntityID) (obstacle string, err error) {
	status, err := s.Status(id)
	if err != nil {
		return "", err
	}
	head, file := status.Head, claimFile{status.Name, id, status.Head.License, status.Claim, nil}
	isRestricted := head.Restricted || status.Claim == nil
	for _, statement := range status.Statements {
		if isRestricted = isRestricted || statement.Head.Restricted; statement.Body.Source.IsZero() {
			written, err := object.Load[*object.Formalization](s.View, statement.Head.Body)
			if err != nil {
				return "", err
			}
			file.Declarations = append(file.Declarations, binding{statement.Head.Name, statement.Entity, written.Module, written.Theorem})
		}
	}
	if isRestricted {
		return status.Name + " is restricted", nil
	}
	record := Record{Name: status.Name, Docstring: projects.DocstringOf(head, status.Claim)}
	switch {
	case record.Docstring != "" || head.Origin != nil && head.Origin.Format == blueprint.Format.Name:
	case len(file.Declarations) == 0:
		return status.Name + " is bound to no declaration", nil
	case len(status.Claim.Citations) > 0:
		return status.Name + " cites a source, which a clone would lack", nil
	case head.Retracted:
		return "", w.remove(fileName(claimsFolder, file.Name, id[:], ".json"))
	default:
		if err := w.writeClaimFile(s, file); err != nil {
			return "", err
		}
	}
	return "", w.writeRecords(s, id, record)
}

func (w *writer) writeClaimFile(s *work.Store, file claimFile) error {
	slices.SortFunc(file.Declarations, func(a, b binding) int { return a.Entity.Compare(b.Entity) })
	text, err := encode(file)
	if err == nil {
		err = w.write(fileName(claimsFolder, file.Name, file.Entity[:], ".json"), text)
	}
	if last, _, _ := work.ReadLocal[string](s.View, seenTable, file.Entity[:]); err != nil || last == digestOf(text) {
		return err
	}
	return s.SaveLocal(seenTable, file.Entity[:], digestOf(text))
}

func (w *writer) writeRecords(s *work.Store, claim object.EntityID, about Record) error {
	versions, err := s.View.About(claim, object.KindReview, object.KindDecision)
	if err != nil {
		return err
	}
	for _, version := range versions {
		record, folder := about, decisionsFolder
		if version.Of == object.KindReview {
			folder = reviewsFolder
			record.Review, err = object.Load[*object.Review](s.View, version.Body)
		} else {
			record.Decision, err = object.Load[*object.Decision](s.View, version.Body)
		}
		if version.Restricted || object.HasCode(err, object.CodeMissingObject) || record.Review != nil && record.Review.Signature == "" {
			continue
		} else if err != nil {
			return err
		}
		file := fileName(folder, about.Name, version.Body.Bytes(), ".json")
		if w.present[endingOf(file)] != "" {
			continue
		}
		text, err := encode(record)
		if err == nil {
			err = w.write(file, text)
		}
		if w.present[endingOf(file)] = file; err != nil {
			return err
		}
	}
	return nil
}
