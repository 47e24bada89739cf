package verify

import "github.com/mathclaim/mcl/object"

// Fidelity says whether a statement is known to mean what its claim says.
type Fidelity string

// The values of [Fidelity].
const (
	Unreviewed         Fidelity = "unreviewed"
	Attested           Fidelity = "attested"
	BenchmarkAligned   Fidelity = "benchmark_aligned"
	Verified           Fidelity = "verified"
	FidelityRejected   Fidelity = "rejected"
	FidelitySuperseded Fidelity = "superseded"
)

// Values lists them from the weakest to the strongest.
func (Fidelity) Values() []string {
	return words(FidelityRejected, FidelitySuperseded, Unreviewed, Attested, BenchmarkAligned, Verified)
}

// Verification says what the kernel has made of a statement.
type Verification string

// The values of [Verification].
const (
	Unsubmitted         Verification = "unsubmitted"
	ElaborationFailed   Verification = "elaboration_failed"
	KernelFailed        Verification = "kernel_failed"
	Stale               Verification = "stale"
	KernelVerified      Verification = "kernel_verified"
	CertificateVerified Verification = "certificate_verified"
	PublicationVerified Verification = "publication_verified"
)

// Values lists them from the weakest to the strongest.
func (Verification) Values() []string {
	return words(Unsubmitted, ElaborationFailed, KernelFailed, Stale, KernelVerified, CertificateVerified, PublicationVerified)
}

// Checked reports whether the kernel accepted a proof or a refutation that still counts.
func (v Verification) Checked() bool { return strength(v) >= strength(KernelVerified) }

// Research says where a claim stands as mathematics.
type Research string

// The values of [Research].
const (
	NotStarted            Research = "not_started"
	Active                Research = "active"
	Open                  Research = "open"
	ConditionallyResolved Research = "conditionally_resolved"
	Proved                Research = "proved"
	Disproved             Research = "disproved"
	Malformed             Research = "malformed"
	Ambiguous             Research = "ambiguous"
	Superseded            Research = "superseded"
)

// Values lists them.
func (Research) Values() []string {
	return words(NotStarted, Active, Open, ConditionallyResolved, Proved, Disproved, Malformed, Ambiguous, Superseded)
}

// Publication says whether a claim can be, or has been, released.
type Publication string

// The values of [Publication].
const (
	Private     Publication = "private"
	Quarantined Publication = "quarantined"
	Releasable  Publication = "releasable"
	Released    Publication = "released"
	Retracted   Publication = "retracted"
)

// Values lists them.
func (Publication) Values() []string {
	return words(Private, Quarantined, Releasable, Released, Retracted)
}

// An Axis is one of the six independent parts of a status.
type Axis string

// The axes.
const (
	AxisFidelity     Axis = "fidelity"
	AxisVerification Axis = "verification"
	AxisResearch     Axis = "research"
	AxisNovelty      Axis = "novelty"
	AxisPublication  Axis = "publication"
	AxisTraining     Axis = "training"
)

// Values lists them.
func (Axis) Values() []string {
	return words(AxisFidelity, AxisVerification, AxisResearch, AxisNovelty, AxisPublication, AxisTraining)
}

func words[E ~string](values ...E) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}

type ranked interface {
	~string
	object.Enum
}

// strength is a value's place in its enum's list.
func strength[E ranked](value E) int {
	for i, name := range value.Values() {
		if name == string(value) {
			return i
		}
	}
	return -1
}

func stronger[E ranked](a, b E) E {
	if strength(b) > strength(a) {
		return b
	}
	return a
}
