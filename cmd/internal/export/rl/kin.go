package rl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/object"
)

// A Tie is a reason why two items must share a split.
type Tie string

// The ties.
const (
	TieDependency   Tie = "dependency"
	TieEquivalence  Tie = "equivalence"
	TieVariant      Tie = "variant"
	TieSource       Tie = "source"
	TieFamily       Tie = "family"
	TieProofVariant Tie = "proof_variant"
	TieBenchmark    Tie = "benchmark"
)

// tieOf gives the tie that each type of edge makes. Other types make none.
var tieOf = map[object.EdgeType]Tie{
	object.EdgeDependsOn: TieDependency, object.EdgeReducesTo: TieDependency,
	object.EdgeOpenObligationOf: TieDependency, object.EdgeImplies: TieDependency,

	object.EdgeEquivalentTo: TieEquivalence, object.EdgeFormalizes: TieEquivalence,
	object.EdgeContradicts: TieEquivalence, object.EdgeIndependentlyReproduces: TieEquivalence,

	object.EdgeGeneralizes: TieVariant, object.EdgeSpecializes: TieVariant, object.EdgeRepairs: TieVariant,
	object.EdgeSupersedes: TieVariant, object.EdgeDerivedFrom: TieVariant, object.EdgeCounterexampleTo: TieVariant,

	object.EdgeGeneratedFrom: TieFamily,
}

// enrol makes an entity a member of the grouping. Every version counts, so
// that a later edit cannot take away a mark or a tie.
func (e *exporter) enrol(head object.Record) error {
	versions, err := e.Versions(head.Entity)
	if err != nil {
		return err
	}
	id := head.Entity
	first := slices.MinFunc(versions, func(a, b object.Record) int { return cmp.Compare(a.Time, b.Time) })
	e.groups.add(id, head.Label(), first.Time)
	for _, version := range versions {
		if version.Training == object.TrainingHeldOut {
			e.groups.holdOut(id, "it is, or was, marked held_out_eval")
		}
		for _, tag := range version.Tags {
			if name, ok := strings.CutPrefix(tag, "benchmark:"); ok {
				e.groups.share(id, TieBenchmark, name)
				e.groups.holdOut(id, "it belongs to the benchmark "+name)
			} else if name, ok := strings.CutPrefix(tag, "family:"); ok {
				e.groups.share(id, TieFamily, name)
			}
		}
	}
	return nil
}

// recordKin notes all that a claim could have in common with another.
func (e *exporter) recordKin(claim *export.Claim, about *subject) error {
	if err := e.enrol(claim.Head); err != nil {
		return err
	}
	id := claim.Entity
	words := strings.Fields(strings.ToLower(strings.TrimRight(claim.Claim.Text, ". \r\n")))
	e.groups.share(id, TieEquivalence, "the text "+object.Sum(object.Raw, []byte(strings.Join(words, " "))).String())
	properties := claim.Claim.Properties
	for _, statement := range claim.Statements {
		if statement.StatementHash != "" {
			e.groups.share(id, TieEquivalence, "the statement "+statement.StatementHash)
		}
		e.shareFile(id, TieEquivalence, statement.Body.Source, statement.Theorem)
	}
	for _, evidence := range claim.Evidence {
		if evidence.Record.Training == object.TrainingHeldOut {
			e.groups.holdOut(id, "its evidence is marked held_out_eval")
		}
		if evidence.Check != nil && evidence.Result == object.Accepted {
			e.shareFile(id, TieProofVariant, evidence.Check.Proof, "")
		}
		if evidence.Report != nil {
			e.shareFile(id, TieProofVariant, evidence.Report.Proof, "")
			properties = slices.Concat(properties, evidence.Report.Properties)
		}
		for _, artifact := range evidence.Artifacts {
			if evidence.Type == object.EvidenceCertificate {
				e.shareFile(id, TieFamily, artifact, "")
			}
		}
	}
	for _, property := range properties {
		if property.Value != "" && (strings.HasSuffix(property.Name, "template_family_id") || strings.HasSuffix(property.Name, "dedupe_cluster_id")) {
			e.groups.share(id, TieFamily, property.Value)
		}
	}
	return e.recordSources(claim, about)
}

func (e *exporter) shareFile(id object.EntityID, tie Tie, file object.CID, theorem string) {
	if !file.IsZero() {
		e.groups.share(id, tie, strings.TrimSpace("the file "+file.String()+" "+theorem))
	}
}

func (e *exporter) recordSources(claim *export.Claim, about *subject) error {
	sources, err := e.Sources(claim)
	if err != nil {
		return err
	}
	for _, head := range sources {
		source, err := export.Read[*object.Source](e.Release, head.Body)
		if err != nil {
			return err
		}
		if head.Training == object.TrainingHeldOut {
			e.groups.holdOut(about.id, "its source "+head.Label()+" is marked held_out_eval")
		}
		if source == nil {
			e.groups.share(about.id, TieSource, head.Entity.String())
			continue
		}
		about.sources = append(about.sources, cmp.Or(source.Locator, source.Title))
		switch source.Type {
		case object.SourceDataset, object.SourceArchive: // a collection of unrelated problems
		case object.SourceBenchmark:
			e.groups.share(about.id, TieBenchmark, cmp.Or(source.Locator, source.Title))
			e.groups.holdOut(about.id, "it belongs to the benchmark "+source.Title)
		default:
			e.groups.share(about.id, TieSource, cmp.Or(source.Locator, head.Label()))
		}
	}
	return nil
}
