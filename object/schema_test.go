package object

import (
	"bytes"
	"testing"
)

func TestNewFieldsNeedSchema2(t *testing.T) {
	c := NewBlock(Raw, nil).CID
	evidence := func(check Check) Body {
		return &Evidence{Type: EvidenceProof, Result: Rejected, Subject: c, Check: &check}
	}
	review := func(meaning string) Body {
		return &Review{Type: ReviewFidelity, Claim: NewEntityID(), ClaimBody: Mention{c}, Reviewer: "r", MeaningHash: meaning}
	}
	for schema, bodies := range map[byte][]Body{
		1: {evidence(Check{}), review(""), &Cover{Tag: "v1", Manifest: c}},
		2: {evidence(Check{MeaningHash: "ab"}), evidence(Check{Kernels: []KernelAnswer{{Name: KernelMcl, Result: Accepted}}}),
			review("ab"), &Cover{Tag: "v1", Manifest: c, Distrusted: []Property{{}}}},
	} {
		for _, body := range bodies {
			block, err := Encode(body)
			if err != nil {
				t.Fatal(err)
			}
			as := func(other byte) []byte {
				return bytes.Replace(block.Data, append([]byte("schema"), schema), append([]byte("schema"), other), 1)
			}
			if _, err := Decode(block.Data); err != nil {
				t.Errorf("%+v: %v", body, err)
			}
			if _, err := Decode(as(3 - schema)); !HasCode(err, "malformed_object") {
				t.Errorf("%+v under the other schema: %v", body, err)
			}
			if _, err := Decode(as(3)); !HasCode(err, CodeUnknownSchema) {
				t.Errorf("%+v under schema 3: %v", body, err)
			}
		}
	}
}
