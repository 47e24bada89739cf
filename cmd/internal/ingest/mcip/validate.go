package mcip

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
)

const (
	envelope canon.Shape = "mcip_version! bundle_id! created_at!:time producer records!:[]object"
	// common is what every record has.
	common canon.Shape = `schema_version! record_type! record_id! packet_id!:packet environment_hash! artifact_hashes:object created_at!:time
		trust_status!:candidate_unverified|tracked_episode|kernel_verified|quarantined|superseded|not_proof_bearing
		export_eligibility!:public|restricted|private_only|quarantined|disallowed record_hash!:sha `
)

const (
	proofClass = "theorem_lookup|normalization|arithmetic_automation|induction|witness_construction|case_analysis|multi_lemma_composition"
	bin        = "D0|D1|D2|D3|D4|D5"
	costs      = " tokens:int? cost:number? wall_time_ms:number? lean_cpu_time_ms:number? public_metadata:object"

	// Statuses are what a packet may say of itself.
	Statuses = "kernel_verified|verified_certificate|formula_fact_only|empirical_only|failed_attempt|redacted_public_metadata_only"
)

var shapes = map[string]canon.Shape{
	"packet_identity": "packet_version! formal_statement_sha256!:sha? lean_module theorem_name toolchain:object status:" + Statuses,
	"proof_variant": `formal_statement_sha256!:sha? variant_style!:canonical|shortest|pedagogical|restricted|interactive|alternate_model
		proof_body_sha256:sha? proof_body_redacted!:bool tactic_count:int? proof_length:int? restriction_profile_id:?
		restriction_profile_hash:sha? proof_profile_id:? model_run_id:? source!:human_authored|proof_search|imported`,
	"proof_profile": `proof_variant_id! automation_level:none|assisted|semi_automated|fully_automated retrieval_depth:int planning_depth:int
		branch_count:int dependency_composition_depth:int uses_witness_invention:bool uses_induction:bool uses_contradiction:bool
		uses_case_analysis:bool primary_proof_class!:` + proofClass + " secondary_proof_classes:[]" + proofClass,
	"restriction_profile": `name forbidden_tactics:[] allowed_tactics:[]? allowed_dependency_set:[]? max_tactic_count:int?
		max_dependency_count:int? requires_explicit_intermediate_claims:bool`,
	"dependency_manifest": `proof_variant_id:? declared_theorem_deps:[] used_theorem_deps:[] obligation_deps:[] verified_module_item_deps:[]
		transitive_dependency_count:int? transitive_dependency_depth:int? retrieval_candidates:[] retrieved_unused_candidates:[] kits:[]
		tactic_tags:[] prerequisite_concepts:[] claim_sources:[]object`,
	"attempt_record": `proof_variant_id:? episode_id:? outcome!:succeeded|failed|abandoned diagnostic_category:? diagnostics:[]object
		model_run_id:? model_config_hash:sha? prompt_hash:sha? context_hash:sha?` + costs,
	"negative_example": `attempt_id! origin!:organic|controlled_mutation diagnostic_category:? candidate_source_ref:? proof_authority!:none
		can_export_metadata!:bool can_export_proof_text!:bool can_export_diagnostics!:bool can_export_model_identity!:bool`,
	"repair_trajectory": "steps!:[]object terminal_outcome!:verified_proof|explicit_failure terminal_ref!",
	"model_run": `evaluation_suite_version! policy_version! model_family! model_version! model_config_hash!:sha episode_count:int seeds:[]int
		first_attempt_pass_rate:number? eventual_pass_rate:number? attempts_to_pass_distribution:object failure_category_distribution:object` + costs,
	"empirical_difficulty_aggregate": `model_run_ids!:[] calibration_version!:v1 observed_difficulty_score!:number evaluation_suite_version!
		policy_version! model_config_hash:sha? public_metadata:object calibrated_difficulty_bin!:` + bin + " author_difficulty_bin:" + bin + "?",
	"literature_source": "title! authors:[] publication_year:int? venue:? external_ids:object source_sha256:sha? retrieved_at:time access_note:?",
	"retrieved_passage": `literature_source_id! passage_sha256!:sha passage_text:? passage_redacted!:bool location:? retrieval_episode_id:?
		retrieved_at:time`,
	"external_claim": `literature_source_id! retrieved_passage_id:? claim_text! formal_statement_sha256:sha?
		claim_type!:theorem_statement|construction|proof_strategy|definition|conjecture|other`,
	"idea_attribution": `formal_statement_sha256!:sha? proof_variant_id:? literature_source_id! external_claim_id:? source_sha256_pin!:sha
		attribution_status!:directly_used|likely_influential|background_only|independent_rediscovery|uncertain|not_used
		visibility!:model_visible|post_hoc dependency_refs:[] reviewer:? notes:?`,
	"prior_art_match": `formal_statement_sha256!:sha? literature_source_id! external_claim_id:? discovered_at:time discovery_method:?
		match_type!:same_result|stronger_result|weaker_result|related_technique|independent_rediscovery confidence:number? notes:?`,
	"citation_review": `reviewed_attribution_ids:[] reviewed_prior_art_ids:[] reviewer! reviewer_confidence!:number
		review_status!:endorsed|disputed|needs_more_evidence notes:? reviewed_at!:time supersedes:?`,
	"contribution_statement": `known_prior_art_refs:[] literature_search_scope:? literature_search_date:? citation_review_ids:[]
		contribution_class!:new_proof|independent_rediscovery|formalization|verification|reconstruction|adaptation|literature_derived_synthesis
		ai_assistance_disclosure:? author!`,
	"rl_transition": `formal_statement_sha256!:sha episode_id! problem_version_id! step_index!:int state!:object? action!:any reward!:number?
		next_state!:object? terminated!:bool? truncated!:bool? termination_reason!:? truncation_reason!:? verifier_version!:?
		outcome!:kernel_verified|kernel_fail|rejected|timeout|cancelled|error|unknown action_space_version!:? observation_space_version!:?
		reward_policy_version!:? restriction_profile_id!:? restriction_profile_hash!:sha? model_config_hash!:sha? tokens!:int? cost!:number?
		wall_time_ms!:number? lean_cpu_time_ms!:number? diagnostic_refs:[] dependency_artifact_refs:[] missing_field_reasons:object
		public_metadata:object`,
}

// nested gives the shapes of the objects within records, by their key.
var nested = []struct {
	key   string
	shape canon.Shape
}{
	{"toolchain", "lean_version! mathlib_rev!"},
	{"diagnostics", "category message source_span goals:[] local_context:[] unsolved_goals:[]"},
	{"steps", "step_index!:int from_attempt_id! repair_action! diagnostic_category_addressed:? to_ref! step_hash!:sha"},
	{"claim_sources", `dependency_id! category!:declared|used|obligation|verified_module_item|retrieval_candidate|retrieved_unused
		source!:manual|proof_search_import|verifier_export`},
	{"state", "artifact_hash:sha? inline:any"},
	{"next_state", "artifact_hash:sha? inline:any"},
}

func strictly(shape canon.Shape, o canon.Object) error {
	unknown, err := shape.Check(o)
	if err == nil && len(unknown) > 0 {
		return fmt.Errorf("MCIP 1 has no field %s", unknown[0])
	}
	return err
}

func checkVersion(o canon.Object, key string) error {
	if version := o.Text(key); !strings.HasPrefix(version, "1.") {
		return fmt.Errorf("%s is %q, and only MCIP 1 can be read", key, version)
	}
	return nil
}

// ValidateBundle checks a bundle's envelope, and each record's fields and hash.
func ValidateBundle(bundle canon.Object) error {
	if err := cmp.Or(checkVersion(bundle, "mcip_version"), strictly(envelope, bundle)); err != nil {
		return err
	}
	records := bundle.Objects("records")
	if len(records) == 0 {
		return errors.New("the bundle has no records")
	}
	for i, record := range records {
		if err := validateRecord(record); err != nil {
			return fmt.Errorf("record %d (%s): %w", i+1, record.Text("record_id"), err)
		}
	}
	return nil
}

// BrokenRules lists where a valid bundle departs from MCIP's rules beyond its
// schemas. They draw only warnings, as published bundles break some.
func BrokenRules(bundle canon.Object) (broken []string) {
	steps, seen := map[string]int{}, map[string]bool{}
	for _, record := range bundle.Objects("records") {
		if record.Text("record_type") == "rl_transition" {
			steps[record.Text("episode_id")]++
		}
	}
	for _, record := range bundle.Objects("records") {
		note := func(format string, args ...any) {
			broken = append(broken, record.Text("record_id")+": "+fmt.Sprintf(format, args...))
		}
		if err := CheckSteps(record); err != nil {
			note("%v", err)
		}
		if record.Text("record_type") != "rl_transition" {
			continue
		}
		for _, field := range []string{"reward", "terminated", "truncated", "action", "state", "next_state"} {
			if record[field] == nil && record.Text("missing_field_reasons", field) == "" {
				note("%s is null, and missing_field_reasons does not say why", field)
			}
		}
		episode, step := record.Text("episode_id"), record.Int("step_index")
		key := fmt.Sprint(episode, "#", step)
		if step < 0 || step >= steps[episode] || seen[key] {
			note("the steps of its episode do not run from 0 to %d", steps[episode]-1)
		}
		if seen[key] = true; step < steps[episode]-1 && (record.Is("terminated") || record.Is("truncated")) {
			note("its episode goes on after it ends")
		}
	}
	return broken
}

func validateRecord(record canon.Object) error {
	shape, known := shapes[record.Text("record_type")]
	if !known {
		return fmt.Errorf("MCIP 1 has no record_type %q", record.Text("record_type"))
	}
	if err := checkVersion(record, "schema_version"); err != nil {
		return err
	}
	if err := strictly(common+shape, record); err != nil {
		return err
	}
	for _, inner := range nested {
		objects := record.Objects(inner.key)
		if one := canon.AsObject(record[inner.key]); one != nil {
			objects = append(objects, one)
		}
		for _, o := range objects {
			if err := strictly(inner.shape, o); err != nil {
				return fmt.Errorf("in %s: %w", inner.key, err)
			}
		}
	}
	if record.Text("variant_style") == "restricted" {
		if _, err := canon.Shape("restriction_profile_id!:? restriction_profile_hash!:sha?").Check(record); err != nil {
			return err
		}
	}
	return ingest.CheckHash("record_hash", record.Text("record_hash"), canon.RecordHash(record))
}

// CheckSteps recomputes the hashes of a repair trajectory's steps.
func CheckSteps(trajectory canon.Object) error {
	for _, step := range trajectory.Objects("steps") {
		if err := ingest.CheckHash("step_hash", step.Text("step_hash"), canon.StepHash(step)); err != nil {
			return err
		}
	}
	return nil
}
