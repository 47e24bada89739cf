// Package lessons records units of teaching, reviews them, and plans routes through them.
package lessons

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/lesson"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

var (
	topicKinds     = []object.Kind{object.KindClaim, object.KindConcept}
	learnableKinds = []object.Kind{object.KindUnit, object.KindClaim, object.KindConcept}
	groundKinds    = []object.Kind{object.KindClaim, object.KindFormalization, object.KindSource}
)

// listedByUnit marks the edges that a draft made, which a later draft may drop.
const listedByUnit = "listed by the lesson itself"

// A saver writes a set of drafts that may name one another.
type saver struct {
	*work.Writer
	// refresh pins the grounds afresh even where a unit's text is unchanged.
	refresh bool
	ids     map[string]object.EntityID
}

func kindOf(draft lesson.Draft) object.Kind {
	if draft.Type == "" {
		return object.KindConcept
	}
	return object.KindUnit
}

// Import records all of the drafts or none, and says what is wrong with the units among them.
func Import(s *work.Store, drafts []lesson.Draft, refresh bool) (written []work.Written, findings []lesson.Finding, err error) {
	err = s.Write(func(w *work.Writer) (err error) {
		if written, err = save(w, drafts, refresh); err == nil {
			findings, err = findingsIn(w, s, written)
		}
		return err
	})
	return written, findings, err
}

// Propose records one unit. A change to one that exists is guarded by the caller's expected head.
func Propose(s *work.Store, draft lesson.Draft) (unit work.Written, findings []lesson.Finding, err error) {
	err = s.Write(func(w *work.Writer) error {
		if head, err := work.HeadIn(w.View, draft.Name, object.KindUnit); err == nil && head.Name == draft.Name {
			if err := w.Expect(head); err != nil {
				return err
			}
		}
		written, err := save(w, []lesson.Draft{draft}, false)
		if err == nil {
			unit = written[0]
			findings, err = findingsIn(w, s, written)
		}
		return err
	})
	return unit, findings, err
}

func findingsIn(w *work.Writer, s *work.Store, written []work.Written) ([]lesson.Finding, error) {
	var units []object.EntityID
	for _, one := range written {
		if one.Kind == object.KindUnit {
			units = append(units, one.Entity)
		}
	}
	report, err := assess(w, s, units)
	return report.Findings, err
}

// save writes the drafts and their prerequisites, and refuses a hard cycle.
func save(w *work.Writer, drafts []lesson.Draft, refresh bool) ([]work.Written, error) {
	s := &saver{w, refresh, map[string]object.EntityID{}}
	// Concepts go first, since units pin the bodies of their targets.
	drafts = slices.Clone(drafts)
	slices.SortStableFunc(drafts, func(a, b lesson.Draft) int { return cmp.Compare(kindOf(a), kindOf(b)) })
	written := make([]work.Written, len(drafts))
	var roots []object.EntityID
	for _, draft := range drafts {
		if err := s.identify(draft); err != nil {
			return nil, lesson.InFile(draft.File, err)
		}
		roots = append(roots, s.ids[draft.Name])
	}
	for i, draft := range drafts {
		var err error
		if written[i], err = s.put(draft); err != nil {
			return nil, lesson.InFile(draft.File, err)
		}
	}
	for i, draft := range drafts {
		relinked, err := s.setPrerequisites(draft)
		if err != nil {
			return nil, lesson.InFile(draft.File, err)
		}
		written[i].Changed = written[i].Changed || relinked
	}
	return written, query.NewCurriculum(w).CheckCycles(roots...)
}

// identify finds the entity of that name, or derives the ID that every clone would give it.
func (s *saver) identify(draft lesson.Draft) error {
	if _, taken := s.ids[draft.Name]; taken {
		return object.Invalidf("another lesson is also named %s", draft.Name).WithRemedy("rename one, or give it a name in its front matter")
	}
	if err := object.CheckName(draft.Name); err != nil {
		return err
	}
	named, err := s.Named(draft.Name, kindOf(draft))
	if err != nil || len(named) == 0 {
		s.ids[draft.Name] = object.DeriveEntityID(kindOf(draft), draft.Name)
		return err
	}
	s.ids[draft.Name], err = s.ResolveEntity(draft.Name, kindOf(draft))
	return err
}

func (s *saver) resolve(name string) (object.EntityID, error) {
	if id, ok := s.ids[name]; ok {
		return id, nil
	}
	return s.ResolveEntity(name, learnableKinds...)
}

func (s *saver) put(draft lesson.Draft) (work.Written, error) {
	wanted := work.Draft{
		Entity: s.ids[draft.Name], Name: draft.Name, Restricted: draft.Restricted,
		Edit: func(v *object.Version) { v.Training = cmp.Or(draft.Training, v.Training) },
	}
	var earlier object.Body
	head, err := object.Head(s, wanted.Entity)
	if err == nil {
		earlier, err = object.Load[object.Body](s, head.Body)
	}
	if err != nil && !object.HasCode(err, object.CodeNotFound) {
		return work.Written{}, err
	}
	if draft.License != "" {
		if wanted.License, err = verify.NormalizeLicense(draft.License); err != nil {
			return work.Written{}, err
		}
	}
	if draft.Type == "" {
		wanted.Body = concept(draft, earlier)
		return s.Put(wanted)
	}
	unit, err := s.unit(draft)
	if err != nil {
		return work.Written{}, err
	}
	if earlier, ok := earlier.(*object.Unit); ok && !s.refresh {
		keepPins(unit, earlier)
	}
	wanted.Body, wanted.About = unit, []object.EntityID{unit.Target}
	return s.Put(wanted)
}

func crosswalks(draft lesson.Draft) []object.Crosswalk {
	var list []object.Crosswalk
	for _, crosswalk := range draft.Crosswalks {
		list = append(list, object.Crosswalk(crosswalk))
	}
	return list
}

// concept keeps what a lesson file has no field for, such as citations.
func concept(draft lesson.Draft, earlier object.Body) *object.Concept {
	body, ok := earlier.(*object.Concept)
	if !ok {
		body = &object.Concept{}
	}
	body.Title, body.Description = draft.Title, draft.Text
	body.Declarations, body.Crosswalks = draft.Declarations, crosswalks(draft)
	return body
}

func (s *saver) unit(draft lesson.Draft) (*object.Unit, error) {
	if draft.Target == "" {
		return nil, object.Invalidf("the unit has no target").WithRemedy("name the claim or concept that it teaches")
	}
	target, err := work.HeadIn(s.View, draft.Target, topicKinds...)
	if err != nil {
		return nil, err
	}
	unit := &object.Unit{
		Type: draft.Type, Title: draft.Title, Target: target.Entity, TargetBody: object.Mention{CID: target.Body},
		Assumptions: draft.Assumptions, Objectives: draft.Objectives, Text: draft.Text,
		Declarations: draft.Declarations, Crosswalks: crosswalks(draft),
	}
	for track := range strings.SplitSeq(strings.ToLower(strings.Join(draft.Audience, ",")), ",") {
		if track = strings.TrimSpace(track); track != "" && !slices.Contains(unit.Audiences, track) {
			unit.Audiences = append(unit.Audiences, track)
		}
	}
	if draft.Exercise != "" {
		unit.Exercise = &object.Exercise{Statement: draft.Exercise, Theorem: draft.Theorem}
	}
	for _, name := range draft.Grounds {
		ground, err := work.HeadIn(s.View, name, groundKinds...)
		if err != nil {
			return nil, err
		}
		unit.Grounds = append(unit.Grounds, object.Ground{Entity: ground.Entity, Body: object.Mention{CID: ground.Body}})
	}
	for _, role := range draft.Companions() {
		for _, name := range role.Names {
			id, err := s.resolve(name)
			if err != nil {
				return nil, err
			}
			unit.Companions = append(unit.Companions, object.Companion{Role: role.Type, Entity: id})
		}
	}
	return unit, nil
}

// keepPins leaves a unit whose text is unchanged pinned to what it was written
// against, so that importing a folder again does not hide that it is stale.
func keepPins(unit, earlier *object.Unit) {
	if unit.Text != earlier.Text {
		return
	}
	if unit.Target == earlier.Target {
		unit.TargetBody = earlier.TargetBody
	}
	for i, ground := range unit.Grounds {
		if at := slices.IndexFunc(earlier.Grounds, func(g object.Ground) bool { return g.Entity == ground.Entity }); at >= 0 {
			unit.Grounds[i] = earlier.Grounds[at]
		}
	}
}

// setPrerequisites adds those that a draft lists and retracts those that it
// once listed. Edges made by `pedagogy link` stay.
func (s *saver) setPrerequisites(draft lesson.Draft) (changed bool, err error) {
	id := s.ids[draft.Name]
	standing, err := object.Edges(s, id)
	if err != nil {
		return false, err
	}
	for i, name := range slices.Concat(draft.Hard, draft.Soft) {
		edge := object.Edge{Type: object.EdgeSoftPrerequisite, From: id, Notes: listedByUnit}
		if i < len(draft.Hard) {
			edge.Type = object.EdgeHardPrerequisite
		}
		if edge.To, err = s.resolve(name); err != nil {
			return false, err
		}
		if edge.To == id {
			return false, selfPrerequisite(draft.Name)
		}
		if at := slices.IndexFunc(standing, func(link object.Link) bool { return link.ID() == edge.ID() }); at >= 0 {
			standing[at].Notes = "" // still listed
			continue
		}
		if _, err := s.Relate(edge); err != nil {
			return false, err
		}
		changed = true
	}
	for _, link := range standing {
		if link.From == id && link.Notes == listedByUnit {
			if _, err := s.Unrelate(link.Edge); err != nil {
				return false, err
			}
			changed = true
		}
	}
	return changed, nil
}

func selfPrerequisite(name string) error {
	return object.Errorf(object.No, query.CodePrerequisiteCycle, "%s cannot be linked to itself", name).
		WithObject(name).WithRemedy("name another unit, claim or concept")
}
