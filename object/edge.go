package object

import (
	"cmp"
	"strings"
)

// KindEdge is the kind of [Edge].
const KindEdge Kind = "edge"

// An Edge relates two entities, and reads "From Type To": a theorem depends on
// a lemma, a lesson has a prerequisite, a claim is part of a campaign. It is
// its writer's assertion and passes no status along. Its version is about both ends.
type Edge struct {
	Type  EdgeType `json:"type"`
	From  EntityID `json:"from"`
	To    EntityID `json:"to"`
	Notes string   `json:"notes,omitempty"`
	// Operation says how From differs from To, on an edge of type [EdgeRepairs].
	Operation RepairOperation `json:"operation,omitempty"`
}

// An EdgeType is a namespace and a relation, joined by a dot.
type EdgeType string

// The types of edge.
const (
	EdgeUsesDefinition EdgeType = "logic.uses_definition"
	EdgeDependsOn      EdgeType = "logic.depends_on"
	EdgeImplies        EdgeType = "logic.implies"
	EdgeEquivalentTo   EdgeType = "logic.equivalent_to"
	EdgeContradicts    EdgeType = "logic.contradicts"
	EdgeGeneralizes    EdgeType = "logic.generalizes"
	EdgeSpecializes    EdgeType = "logic.specializes"
	EdgeFormalizes     EdgeType = "logic.formalizes"

	EdgeHardPrerequisite EdgeType = "pedagogy.hard_prerequisite"
	EdgeSoftPrerequisite EdgeType = "pedagogy.soft_prerequisite"
	EdgeMotivates        EdgeType = "pedagogy.motivates"
	EdgeExampleOf        EdgeType = "pedagogy.example_of"
	EdgeCounterexampleTo EdgeType = "pedagogy.counterexample_to"
	EdgeMisconceptionFor EdgeType = "pedagogy.misconception_for"
	EdgeRecommendedNext  EdgeType = "pedagogy.recommended_next"

	EdgeUsesTechnique    EdgeType = "research.uses_technique"
	EdgeBlocksMethod     EdgeType = "research.blocks_method"
	EdgeRepairs          EdgeType = "research.repairs"
	EdgeReducesTo        EdgeType = "research.reduces_to"
	EdgeOpenObligationOf EdgeType = "research.open_obligation_of"
	EdgePartOf           EdgeType = "research.part_of"

	EdgeDerivedFrom             EdgeType = "provenance.derived_from"
	EdgeCites                   EdgeType = "provenance.cites"
	EdgeIndependentlyReproduces EdgeType = "provenance.independently_reproduces"
	EdgeSupersedes              EdgeType = "provenance.supersedes"
	EdgeUpstreamedTo            EdgeType = "provenance.upstreamed_to"

	EdgeDeclaredIn    EdgeType = "implementation.declared_in"
	EdgeImports       EdgeType = "implementation.imports"
	EdgeGeneratedFrom EdgeType = "implementation.generated_from"
	EdgeVerifiedBy    EdgeType = "implementation.verified_by"
	EdgeReplayedBy    EdgeType = "implementation.replayed_by"
)

// Values lists the types.
func (EdgeType) Values() []string {
	return valuesOf(
		EdgeUsesDefinition, EdgeDependsOn, EdgeImplies, EdgeEquivalentTo,
		EdgeContradicts, EdgeGeneralizes, EdgeSpecializes, EdgeFormalizes,
		EdgeHardPrerequisite, EdgeSoftPrerequisite, EdgeMotivates, EdgeExampleOf,
		EdgeCounterexampleTo, EdgeMisconceptionFor, EdgeRecommendedNext,
		EdgeUsesTechnique, EdgeBlocksMethod, EdgeRepairs, EdgeReducesTo,
		EdgeOpenObligationOf, EdgePartOf,
		EdgeDerivedFrom, EdgeCites, EdgeIndependentlyReproduces, EdgeSupersedes,
		EdgeUpstreamedTo,
		EdgeDeclaredIn, EdgeImports, EdgeGeneratedFrom, EdgeVerifiedBy,
		EdgeReplayedBy,
	)
}

// Namespace returns the part before the dot.
func (t EdgeType) Namespace() string {
	namespace, _, _ := strings.Cut(string(t), ".")
	return namespace
}

func init() { register[Edge]() }

// Kind returns [KindEdge].
func (*Edge) Kind() Kind { return KindEdge }

// ID returns the entity ID of the edge, which is the same in every store.
func (e *Edge) ID() EntityID {
	return DeriveEntityID(KindEdge, string(e.Type), e.From.String(), e.To.String())
}

func (e *Edge) validate() error {
	return cmp.Or(
		checkEnum("type of edge", e.Type),
		checkOptionalEnum("repair operation", e.Operation),
		require(KindEdge, "two different ends", !e.From.IsZero() && !e.To.IsZero() && e.From != e.To),
	)
}

// A Link is a current edge with its version.
type Link struct {
	Edge
	Record Record
}

// Edges returns the current edges that start or end at an entity.
func Edges(g Graph, id EntityID) ([]Link, error) {
	records, err := Live(g, id, KindEdge)
	if err != nil {
		return nil, err
	}
	var links []Link
	for i, record := range records {
		if i > 0 && records[i-1].Entity == record.Entity {
			continue
		}
		edge, err := Load[*Edge](g, record.Body)
		if HasCode(err, CodeMissingObject) {
			continue // withheld
		} else if err != nil {
			return nil, err
		}
		links = append(links, Link{*edge, record})
	}
	return links, nil
}
