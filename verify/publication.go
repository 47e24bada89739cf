package verify

import (
	"fmt"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A Blocker is one reason why an object may not be published.
type Blocker struct {
	Code   BlockerCode `json:"code"`
	Kind   object.Kind `json:"kind"`
	Name   string      `json:"name"`
	Object object.CID  `json:"object"`
	Text   string      `json:"text"`
}

// A BlockerCode is a kind of [Blocker].
type BlockerCode string

// The kinds of blocker.
const (
	BlockRestricted BlockerCode = "restricted"
	// BlockQuarantined means that a public release would hold something that is quarantined.
	BlockQuarantined BlockerCode = "quarantined"
	// BlockUnknownLicense means that a licence is missing, or is not an SPDX expression.
	BlockUnknownLicense BlockerCode = "unknown_license"
	// BlockIncompatibleLicense means that a licence does not allow publication.
	BlockIncompatibleLicense BlockerCode = "incompatible_license"
	// BlockUnpinned means that a result rests on a library whose revision is not pinned.
	BlockUnpinned BlockerCode = "unpinned_dependency"
	// BlockNoProvenance means that a public release would hold something that does not say where it came from.
	BlockNoProvenance BlockerCode = "missing_provenance"
	// BlockNoCleanBuild means that a result lacks the clean build that the publication profile demands.
	BlockNoCleanBuild BlockerCode = "no_clean_build"
)

// Values lists them.
func (BlockerCode) Values() []string {
	return words(BlockRestricted, BlockQuarantined, BlockUnknownLicense, BlockIncompatibleLicense, BlockUnpinned, BlockNoProvenance, BlockNoCleanBuild)
}

func (b Blocker) String() string { return fmt.Sprintf("%s %s %s", b.Kind, b.Name, b.Text) }

// License returns the licence of a version: its own, else that of its entity's
// head, else that of the first entity it is about that has one. So licensing a
// claim covers its history and everything recorded about it.
func License(g object.Graph, record object.Record) (string, error) {
	return license(g, record, maxInheritance)
}

// maxInheritance reaches from an event through its run to the claim, and ends any cycle.
const maxInheritance = 3

func license(g object.Graph, record object.Record, depth int) (string, error) {
	if record.License != "" || depth == 0 {
		return record.License, nil
	}
	for _, id := range append([]object.EntityID{record.Entity}, record.About...) {
		heads, err := g.Heads(id)
		if err != nil {
			return "", err
		}
		head, _ := object.Current(heads)
		switch {
		case len(heads) == 0:
		case head.License != "":
			return head.License, nil
		case id != record.Entity:
			if inherited, err := license(g, head, depth-1); inherited != "" || err != nil {
				return inherited, err
			}
		}
	}
	return "", nil
}

// Blockers returns what keeps one version out of a public release or export.
func Blockers(g object.Graph, record object.Record) ([]Blocker, error) {
	var blockers []Blocker
	block := func(code BlockerCode, format string, args ...any) {
		blockers = append(blockers, Blocker{code, record.Of, record.Label(), record.CID, fmt.Sprintf(format, args...)})
	}
	heads, err := g.Heads(record.Entity)
	if err != nil {
		return nil, err
	}
	data, err := g.Get(record.Body)
	if err != nil && !object.HasCode(err, object.CodeMissingObject) {
		return nil, err
	}
	if record.Restricted || object.IsSalted(data) || slices.ContainsFunc(heads, func(h object.Record) bool { return h.Restricted }) {
		block(BlockRestricted, "is restricted")
	}
	// A quarantine is lifted by a new version, so only the heads say whether it holds.
	if slices.ContainsFunc(heads, func(h object.Record) bool { return h.Quarantined }) {
		block(BlockQuarantined, "is quarantined")
	}
	if record.Of == object.KindEnvironment && data != nil {
		environment, err := object.Load[*object.Environment](g, record.Body)
		if err != nil {
			return nil, err
		}
		for _, dependency := range environment.Unpinned() {
			block(BlockUnpinned, "does not pin %s%s", dependency.Name, after(": ", dependency.Unpinned))
		}
	}
	if record.Of == object.KindSnapshot && data != nil {
		snapshot, err := object.Load[*object.Snapshot](g, record.Body)
		if err != nil || snapshot.Libraries {
			return blockers, err // Each library keeps the licence that it has where its environment pins it.
		}
		pins, err := Blockers(g, object.Record{CID: snapshot.Environment, Version: &object.Version{Of: object.KindEnvironment, Name: "of the snapshot", Body: snapshot.Environment}})
		if blockers = append(blockers, pins...); err != nil {
			return nil, err
		}
	}
	if !needsLicense(record.Of) {
		return blockers, nil
	}
	switch expression, err := License(g, record); {
	case err != nil:
		return nil, err
	case expression == "":
		block(BlockUnknownLicense, "has no licence")
	case !KnownLicense(expression):
		block(BlockUnknownLicense, "has the unknown licence %s", expression)
	case !Redistributable(expression):
		block(BlockIncompatibleLicense, "has the licence %s, which is not known to allow redistribution", expression)
	}
	return blockers, nil
}

// needsLicense is false for the kinds that hold only facts about other objects.
func needsLicense(kind object.Kind) bool {
	return !slices.Contains([]object.Kind{object.KindEnvironment, object.KindEdge, object.KindCampaign, object.KindRelease, object.KindCheckout}, kind)
}

// claimBlockers covers the claim, what is recorded about it, its sources and its environments.
func claimBlockers(g object.Graph, file *dossier) ([]Blocker, error) {
	blockers, err := Blockers(g, file.head)
	if err != nil || len(blockers) > 0 {
		return blockers, err
	}
	var records []object.Record
	for _, version := range file.versions {
		// With no marks of its own, a version fares as the claim just did.
		if version.Of != object.KindRelease && (version.Restricted || version.Quarantined || version.License != "" && version.License != file.head.License) {
			records = append(records, version)
		}
	}
	if file.claim != nil {
		for _, id := range file.claim.Refers() {
			heads, err := g.Heads(id)
			if err != nil {
				return nil, err
			}
			if len(heads) == 0 {
				blockers = append(blockers, Blocker{BlockNoProvenance, object.KindClaim, file.head.Label(), file.head.CID, "cites " + id.String() + ", which is not here"})
			}
			records = append(records, heads...)
		}
	}
	for _, formalization := range file.formalizations {
		if environment := formalization.body.Environment; !environment.IsZero() {
			version := &object.Version{Of: object.KindEnvironment, Name: "of " + formalization.Label(), Body: environment}
			records = append(records, object.Record{CID: environment, Version: version})
		}
	}
	for _, record := range records {
		more, err := Blockers(g, record)
		if err != nil {
			return nil, err
		}
		blockers = append(blockers, more...)
	}
	return blockers, nil
}

func (s *Status) derivePublication(g object.Graph, file *dossier) (err error) {
	if s.Blockers, err = claimBlockers(g, file); err != nil {
		return err
	}
	tags, err := releaseTags(g, file)
	if err != nil {
		return err
	}
	switch {
	case file.head.Retracted:
		s.Publication = Retracted
		s.explain(AxisPublication, "the claim was retracted")
	case s.blockedBy(BlockQuarantined):
		s.Publication = Quarantined
	case len(s.Blockers) > 0:
		s.Publication = Private
	case s.Conflict:
		s.Publication = Private
		s.explain(AxisPublication, "a conflict keeps it out of a release")
	case len(tags) > 0:
		s.Publication = Released
	default:
		s.Publication = Releasable
		s.explain(AxisPublication, "licensed under %s, and nothing about it is restricted", file.head.License)
	}
	for _, blocker := range s.Blockers[:min(len(s.Blockers), 3)] {
		s.explain(AxisPublication, "%s", blocker)
	}
	for _, tag := range tags {
		s.explain(AxisPublication, "it is in the release %s", tag)
	}
	return nil
}

func releaseTags(g object.Graph, file *dossier) ([]string, error) {
	live, err := object.Live(knownAbout{g, file.versions}, file.head.Entity, object.KindRelease)
	var tags []string
	for _, release := range live {
		tags = append(tags, release.Label())
	}
	slices.Sort(tags)
	return slices.Compact(tags), err
}

func (s *Status) blockedBy(code BlockerCode) bool {
	return slices.ContainsFunc(s.Blockers, func(b Blocker) bool { return b.Code == code })
}

func (s *Status) deriveTraining() {
	var why string
	s.Training, why = Training(s.Head, s.Head.License)
	switch {
	case s.Training != object.TrainingPublic && s.Training != object.TrainingPrivate:
	case s.blockedBy(BlockQuarantined):
		s.Training, why = object.TrainingQuarantined, "something about it is quarantined"
	case s.Training == object.TrainingPublic && len(s.Blockers) > 0:
		s.Training, why = object.TrainingPrivate, s.Blockers[0].String()
	}
	s.explain(AxisTraining, "%s", why)
}

// Training returns whether one version, under its [License], may train a model, and why.
func Training(record object.Record, license string) (object.TrainingStatus, string) {
	mark := record.Training
	switch {
	case record.Retracted:
		return object.TrainingIneligible, "it was retracted"
	case record.Quarantined:
		return object.TrainingQuarantined, "it is quarantined"
	case mark != "" && mark != object.TrainingPublic:
		return mark, "it is marked so"
	case record.Restricted:
		return object.TrainingIneligible, "it is restricted"
	case !KnownLicense(license):
		return object.TrainingIneligible, "it has no known licence"
	case !OpenLicense(license):
		return object.TrainingPrivate, license + " is not an open licence"
	}
	return object.TrainingPublic, "it is openly licensed and unrestricted"
}
