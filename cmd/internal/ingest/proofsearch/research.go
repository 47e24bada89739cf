package proofsearch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/object"
)

// A finding is a verification layer or a candidate construction, as a report on its problem.
type finding struct {
	key    string
	report *object.Report
}

// links returns the legacy IDs that a row names. Few of these tables' columns are documented, so it takes every ID column.
func (r row) links() []string {
	var ids []string
	for _, column := range slices.Sorted(maps.Keys(r)) {
		if strings.HasSuffix(column, "_id") {
			ids = append(ids, r.get(column))
		}
	}
	return ingest.Distinct(ids)
}

func (r row) title() string {
	return ingest.OneLine(cmp.Or(r.get("title"), r.get("name"), r.get("summary"), r.get("description")))
}

// findings ties each row to the problem that it names, or else to that of its dossier.
func (m *migration) findings() map[*problem][]finding {
	problemOf := func(r row) *problem {
		for _, id := range append([]string{r.get("target_id"), r.get("problem_version_id")}, r.links()...) {
			if p := m.claims[id]; p != nil {
				return p
			}
		}
		return nil
	}
	for _, dossier := range m.tables["research_dossiers"] {
		m.claims[dossier.get("id")] = problemOf(dossier)
	}
	findings := map[*problem][]finding{}
	for _, table := range []string{"verification_layers", "candidate_constructions"} {
		for _, r := range m.tables[table] {
			p, label := problemOf(r), "empirical: a candidate construction"
			if p == nil {
				continue
			}
			if table == "verification_layers" {
				label = fmt.Sprintf("%s (%s layer of a %s)", r.get("status"), r.get("layer_kind"), r.get("target_kind"))
				m.placed[table+" "+r.get("id")] = true
			}
			findings[p] = append(findings[p], finding{table + " " + r.get("id"), &object.Report{By: reporter, Label: label, Detail: r.title(), Properties: r.properties()}})
		}
	}
	return findings
}

// addResearch imports every row that is no part of a problem: dossiers as campaigns, searches as runs, the rest as artifacts.
func (m *migration) addResearch() {
	var records []*ingest.Record
	var rows []row
	for _, table := range mappedTables[3:] {
		for _, r := range m.tables[table] {
			if !m.placed[table+" "+r.get("id")] {
				records, rows = append(records, m.research(table, r)), append(rows, r)
			}
		}
	}
	campaigns := map[string]bool{}
	for _, dossier := range m.tables["research_dossiers"] {
		campaigns[dossier.get("id")] = true
	}
	for i, record := range records {
		self := m.entities[record.Origin.ID]
		for _, id := range rows[i].links() {
			edge := object.Edge{Type: object.EdgeDerivedFrom, From: self, To: m.entities[id]}
			if campaigns[id] {
				edge.Type = object.EdgePartOf
			} else if campaigns[record.Origin.ID] {
				edge = object.Edge{Type: object.EdgePartOf, From: edge.To, To: self}
			}
			if !m.entities[id].IsZero() && edge.From != edge.To {
				record.LooseEdges = append(record.LooseEdges, edge)
			}
		}
		m.in.Add(record)
	}
}

func (m *migration) research(table string, r row) *ingest.Record {
	id := r.get("id")
	if _, taken := m.entities[id]; taken || strings.Trim(id, "0123456789") == "" {
		// A row number, or none, is no ID outside its table.
		id = table + ":" + cmp.Or(id, short(canon.Sum([]byte(r.json()))))
	}
	record := ingest.NewRecord(name, id, m.at)
	record.Origin.Time, record.Training, record.Partial = r.get("created_at"), object.TrainingQuarantined, true
	artifact := record.Artifact(r.json(), "application/json", strings.TrimSuffix("a row of "+table+": "+r.title(), ": "))
	var main *ingest.Entity
	switch table {
	case "research_dossiers":
		campaign := "dossier-" + short(r.get("id"))
		main = record.Add(&ingest.Entity{ID: object.CampaignID(campaign), Name: campaign, Body: &object.Campaign{Description: r.title()}})
		record.Part("row", artifact)
	case "empirical_searches":
		main = record.Main("search-"+short(r.get("id")), &object.Run{Type: object.RunCounterexample, Goal: r.title()})
		record.Part("row", artifact)
	default:
		main = record.Main("", artifact)
	}
	main.Aliases, m.entities[id] = []string{id}, main.ID
	record.Counts[table]++
	return record
}
