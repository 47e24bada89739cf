package export

import (
	"context"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A screen finds what a release must hold back. It reads the unscreened graph.
type screen struct {
	*Release
	blocked map[object.EntityID]bool
	// secrets are the versions, bodies and files of restricted evidence and statements.
	secrets      map[object.CID]bool
	restrictions *object.Restrictions
	// repeated holds the outside records of which some part is hidden, by format and ID.
	repeated map[[2]string]bool
}

func (s *screen) run(ctx context.Context) error {
	s.secrets, s.restrictions, s.repeated = map[object.CID]bool{}, object.NewRestrictions(s.Graph), map[[2]string]bool{}
	if err := s.eachVersion(ctx, s.check); err != nil {
		return err
	}
	if len(s.repeated) > 0 {
		if err := s.eachVersion(ctx, s.checkOriginal); err != nil {
			return err
		}
	}
	if len(s.secrets) > 0 {
		if err := s.eachVersion(ctx, s.checkCopy); err != nil {
			return err
		}
	}
	// What is said about a blocked thing can quote it.
	queue := make([]object.EntityID, 0, len(s.blocked))
	for id := range s.blocked {
		queue = append(queue, id)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		versions, err := s.About(queue[0])
		if err != nil {
			return err
		}
		for _, version := range versions {
			if version.Of == object.KindEdge || version.Of == object.KindRelease {
				continue
			}
			s.hidden[version.Body] = true
			if !s.blocked[version.Entity] {
				s.blocked[version.Entity] = true
				queue = append(queue, version.Entity)
			}
		}
	}
	if len(s.hidden) == 0 {
		return nil
	}
	return s.showShared(ctx)
}

// showShared lets an open entity keep a body that a hidden one only had in the past.
func (s *screen) showShared(ctx context.Context) error {
	open := map[object.CID]bool{}
	err := s.eachVersion(ctx, func(version object.Record) error {
		if !s.hidden[version.Body] {
			return nil
		}
		heads, err := s.Heads(version.Entity)
		if head, _ := object.Current(heads); err != nil || head.CID != version.CID {
			return err
		}
		covered, err := s.restrictions.Covers(version)
		_, absent := s.Graph.Get(version.Body)
		soFar, seen := open[version.Body]
		open[version.Body] = (soFar || !seen) && !covered && absent == nil && !s.blocked[version.Entity]
		return err
	})
	maps.DeleteFunc(s.hidden, func(body object.CID, _ bool) bool { return open[body] })
	return err
}

// eachVersion goes claim by claim, as a pack is laid out, and then takes the rest.
func (s *screen) eachVersion(ctx context.Context, visit func(object.Record) error) error {
	seen := map[object.EntityID]bool{}
	var take func(id object.EntityID) error
	take = func(id object.EntityID) error {
		if seen[id] {
			return nil
		}
		seen[id] = true
		versions, err := s.Versions(id)
		if err != nil {
			return err
		}
		for _, version := range versions {
			if err := visit(version); err != nil {
				return err
			}
		}
		if len(versions) == 0 || versions[0].Of != object.KindClaim && versions[0].Of != object.KindRun {
			return ctx.Err()
		}
		about, err := s.About(id)
		for i := 0; i < len(about) && err == nil; i++ {
			err = take(about[i].Entity)
		}
		return err
	}
	for _, kind := range append([]object.Kind{object.KindClaim}, object.Kinds()...) {
		for id, err := range s.Entities(kind) {
			if err == nil {
				err = take(id)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *screen) check(version object.Record) error {
	blockers, err := Blockers(s.Graph, []object.Record{version})
	if err != nil {
		return err
	}
	restricted := func(b verify.Blocker) bool { return b.Code == verify.BlockRestricted }
	if !s.Public {
		blockers = slices.DeleteFunc(blockers, func(b verify.Blocker) bool { return !restricted(b) })
	}
	covered, err := s.restrictions.Covers(version)
	if err != nil {
		return err
	}
	if _, err := s.Graph.Get(version.Body); covered || object.HasCode(err, object.CodeMissingObject) {
		s.hidden[version.Body] = true
		if from := version.Origin; from != nil && version.Of != object.KindEdge {
			s.hidden[from.FileKey()], s.repeated[[2]string{from.Format, from.ID}] = true, true
		}
	}
	if slices.ContainsFunc(blockers, restricted) {
		body, err := object.Load[object.Body](s.Graph, version.Body)
		if err != nil && !object.HasCode(err, object.CodeMissingObject) {
			return err
		}
		s.keepSecret(version, body)
	}
	for _, blocker := range blockers {
		if err := s.block(version, blocker); err != nil {
			return err
		}
	}
	return nil
}

// checkOriginal hides the bytes of an outside record if they repeat a part of it that is hidden.
func (s *screen) checkOriginal(version object.Record) error {
	if from := version.Origin; from == nil || !s.repeated[[2]string{from.Format, from.ID}] {
		return nil
	}
	body, err := Read[object.Body](s.Release, version.Body)
	if original := object.OriginalOf(body); !original.IsZero() {
		s.hidden[original] = true
	}
	return err
}

func (s *screen) keepSecret(version object.Record, body object.Body) {
	s.secrets[version.CID], s.secrets[version.Body] = true, true
	files := proofFiles(body)
	if artifact, ok := body.(*object.Artifact); ok {
		files = append(files, artifact.Content)
	}
	for _, file := range files {
		s.secrets[file], s.hidden[file] = true, true
	}
}

func proofFiles(body object.Body) []object.CID {
	var files []object.CID
	if evidence, ok := body.(*object.Evidence); ok {
		if evidence.Check != nil {
			files = append(files, evidence.Check.Proof)
		}
		if evidence.Report != nil {
			files = append(files, evidence.Report.Proof)
		}
	}
	return slices.DeleteFunc(files, object.CID.IsZero)
}

// checkCopy catches evidence that repeats a restricted proof without the mark.
func (s *screen) checkCopy(version object.Record) error {
	if version.Of != object.KindEvidence {
		return nil
	}
	evidence, err := Read[*object.Evidence](s.Release, version.Body)
	if evidence == nil {
		return err
	}
	replaysSecret := evidence.Check != nil && s.secrets[evidence.Check.Replays.CID]
	if !replaysSecret && !slices.ContainsFunc(proofFiles(evidence), func(file object.CID) bool { return s.secrets[file] }) {
		return nil
	}
	return s.block(version, verify.Blocker{
		Code: verify.BlockRestricted, Kind: version.Of, Name: version.Label(), Object: version.CID, Text: "repeats a restricted proof",
	})
}

// block holds a version back and lists it. An unnamed one is listed by its subject.
func (s *screen) block(version object.Record, why verify.Blocker) error {
	heads, err := s.Heads(version.Entity)
	if err != nil {
		return err
	}
	head, _ := object.Current(heads)
	if head.Body == version.Body {
		s.blocked[version.Entity] = true
	}
	s.hidden[version.Body] = true
	if version.Name == "" && len(version.About) > 0 && why.Kind == version.Of {
		subjects, err := s.Heads(version.About[0])
		if err != nil {
			return err
		}
		if len(subjects) > 0 {
			why.Name += " of " + subjects[0].Label()
		}
	}
	s.LeftOut = append(s.LeftOut, why)
	return nil
}
