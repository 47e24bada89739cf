package proofsearch

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/object"
)

var mappedTables = []string{
	"problem_versions", "episodes", "trajectory_events", "episode_obligations", "verification_layers", "reasoning_logs", "research_dossiers",
	"research_sections", "research_nodes", "formalization_plans", "formalization_plan_items", "candidate_constructions", "empirical_searches",
}

// A migration is one database on its way in.
type migration struct {
	in     *ingest.Input
	at     ingest.Place
	tables map[string][]row
	// entities finds what a legacy ID became, and claims the problem that it bears on.
	entities map[string]object.EntityID
	claims   map[string]*problem
	// placed holds the rows that became part of a problem's record.
	placed map[string]bool
}

func readDatabase(in *ingest.Input, file string) error {
	db, err := openDatabase(in, file)
	if err != nil {
		return err
	}
	if !slices.Contains(db.tables, "problem_versions") || !slices.Contains(db.tables, "episodes") {
		in.Warn(ingest.Place{File: file}, "skipped: the database lacks the tables problem_versions and episodes")
		return nil
	}
	m := &migration{
		in: in, at: ingest.Place{File: file}, tables: map[string][]row{},
		entities: map[string]object.EntityID{}, claims: map[string]*problem{}, placed: map[string]bool{},
	}
	for _, table := range mappedTables {
		if m.tables[table], err = db.rows(table); err != nil {
			return err
		}
	}
	if others := slices.DeleteFunc(db.tables, func(table string) bool {
		return slices.Contains(mappedTables, table) || strings.HasPrefix(table, "sqlite_")
	}); len(others) > 0 {
		in.Warn(m.at, "these tables are kept only within the database file: %s", strings.Join(others, ", "))
	}
	m.addProblems()
	m.addResearch()
	return nil
}

func (m *migration) grouped(table, column string) map[string][]row {
	groups := map[string][]row{}
	for _, r := range m.tables[table] {
		groups[r.get(column)] = append(groups[r.get(column)], r)
	}
	return groups
}

func (m *migration) addProblems() {
	var problems []*problem
	for _, r := range m.tables["problem_versions"] {
		p, err := m.problem(r)
		if err != nil {
			m.in.Fail(m.at, fmt.Errorf("problem version %s: %w", r.get("id"), err))
			continue
		}
		problems = append(problems, p)
		m.claims[p.id], m.entities[p.id] = p, ingest.ID(object.KindClaim, name, p.id)
	}
	events, obligations := m.grouped("trajectory_events", "episode_id"), m.grouped("episode_obligations", "episode_id")
	logs := m.grouped("reasoning_logs", "episode_id")
	for _, r := range m.tables["episodes"] {
		id := r.get("id")
		p := m.claims[r.get("problem_version_id")]
		e, err := readEpisode(r, events[id])
		if delete(events, id); err != nil || p == nil {
			m.in.Fail(m.at, fmt.Errorf("episode %s: %w", id, cmp.Or(err, errors.New("its problem version is absent or broken"))))
			continue
		}
		p.counts["event_hashes_recomputed"] += len(e.events)
		m.claims[id], m.entities[id], p.episodes = p, runID(id), append(p.episodes, e)
		for _, obligation := range obligations[id] {
			m.claims[obligation.get("id")], e.lesson = p, cmp.Or(obligation.get("failure_lesson"), e.lesson)
			m.place(e, "episode_obligations", obligation, "obligation "+obligation.get("theorem_name")+" ("+obligation.get("status")+")")
		}
		for _, log := range logs[id] {
			m.place(e, "reasoning_logs", log, "reasoning")
		}
	}
	if len(events) > 0 {
		m.in.Fail(m.at, fmt.Errorf("there are events of %d episodes that are not in the database", len(events)))
	}
	findings := m.findings()
	for _, p := range problems {
		p.findings = findings[p]
		if !m.in.Add(p.record()) {
			continue
		}
		for _, e := range p.episodes {
			for _, obligation := range obligations[e.id] {
				m.promote(p, obligation)
			}
		}
	}
}

func (m *migration) place(e *episode, table string, r row, kind string) {
	m.placed[table+" "+r.get("id")] = true
	e.events = append(e.events, event{kind: kind, time: r.get("created_at"), payload: r.json()})
}

func (m *migration) problem(r row) (*problem, error) {
	p := &problem{
		id: r.get("id"), at: m.at, text: strings.TrimSpace(r.get("source_problem_text")), statement: r.get("root_formal_statement"),
		statementHash: r.get("root_statement_hash"), importsHash: r.get("import_manifest_hash"), environment: r.get("environment_hash"),
		created: r.get("created_at"), fidelity: r.get("fidelity_status"), trainable: r.get("fidelity_status") == "verified", counts: map[string]int{},
		history: r.properties("source_problem_text", "root_formal_statement"),
	}
	if p.id == "" {
		return nil, errors.New("it has no id")
	}
	if p.statementHash != "" {
		if err := ingest.CheckHash("root_statement_hash", p.statementHash, statementHash(p.statement)); err != nil {
			return nil, err
		}
	}
	if manifest := r.get("import_manifest_json"); manifest != "" {
		if json.Unmarshal([]byte(manifest), &p.imports) != nil {
			return nil, errors.New("import_manifest_json is not an array of names")
		}
		return p, checkImports(p.imports, cmp.Or(p.importsHash, importsHash(p.imports)))
	}
	return p, nil
}

func sequenceOf(event row) uint64 {
	n, _ := strconv.ParseUint(event.get("event_sequence_number"), 10, 64) // no event is number 0, so the chain refuses it
	return n
}

// readEpisode verifies the episode's chain of events. A chain shows nothing of events cut from its end.
func readEpisode(r row, events []row) (*episode, error) {
	e := &episode{id: r.get("id"), outcome: r.get("outcome"), created: r.get("created_at"), history: r.properties()}
	slices.SortFunc(events, func(a, b row) int { return cmp.Compare(sequenceOf(a), sequenceOf(b)) })
	previous := "GENESIS"
	for i, happened := range events {
		n, payload := uint64(i+1), happened.get("payload_json")
		if sequenceOf(happened) != n {
			return nil, object.Errorf(object.BadInput, ingest.CodeHashMismatch, "event %d of its chain is missing or repeated", n).
				WithRemedy("restore the database from a backup")
		}
		hashed := binary.BigEndian.AppendUint64([]byte(e.id), n)
		for _, column := range []string{"event_type", "previous_event_hash", "state_hash_before", "state_hash_after", "lean_environment_hash", "payload_hash"} {
			hashed = append(hashed, happened.get(column)...)
		}
		if err := cmp.Or(
			ingest.CheckHash("previous_event_hash", happened.get("previous_event_hash"), previous),
			ingest.CheckHash("payload_hash", happened.get("payload_hash"), canon.Sum([]byte(payload))),
			ingest.CheckHash("event_hash", happened.get("event_hash"), canon.Sum(hashed)),
		); err != nil {
			return nil, fmt.Errorf("event %d: %w", n, err)
		}
		previous, e.lastHash = happened.get("event_hash"), happened.get("event_hash")
		next := event{kind: happened.get("event_type"), time: happened.get("created_at"), hash: previous, payload: payload}
		next.columns = happened.properties("payload_json")
		// A payload of another shape is kept all the same.
		_ = json.Unmarshal([]byte(payload), &next.step)
		e.events = append(e.events, next)
	}
	return e, nil
}

// promote makes a claim of a lemma that an episode proved on its way, so that it can be found and used again.
func (m *migration) promote(root *problem, r row) {
	statement := r.get("lean_statement")
	if r.get("kind") == "root" || r.get("status") != "proved" || statement == "" {
		return
	}
	record := ingest.NewRecord(name, r.get("id"), m.at)
	record.Origin.Time, record.Origin.Hash = r.get("created_at"), r.get("statement_hash")
	if !root.trainable {
		record.Training = object.TrainingQuarantined
	}
	main := record.Main("legacy-"+short(r.get("id")), &object.Claim{Text: cmp.Or(strings.TrimSpace(r.get("natural_description")), statement)})
	main.Aliases, main.Tags = []string{r.get("id"), r.get("proved_lemma_id")}, []string{"lemma"}
	subject := record.Statement("statement", &object.Formalization{
		Source: record.Keep(root.theorem(statement) + leantext.Sorry), Theorem: rootTheorem, Rendering: statement, Needs: root.needs(),
	})
	record.Report("status", subject, &object.Report{By: reporter, Label: "proved", Properties: r.properties("lean_statement")})
	record.Edges = []object.Edge{{Type: object.EdgeDependsOn, From: m.entities[root.id], To: main.ID}}
	record.Counts["promoted_obligations"]++
	if m.in.Add(record) {
		m.entities[r.get("id")] = main.ID
	}
}
