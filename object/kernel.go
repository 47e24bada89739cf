package object

// A KernelName names a program that checks Lean's terms.
type KernelName string

// The kernels. Those after mcl's own are the checkers that Lean ships from 4.35 on.
const (
	KernelLean      KernelName = "lean"
	KernelMcl       KernelName = "mcl"
	KernelLean4Lean KernelName = "lean4lean"
	KernelNanoda    KernelName = "nanoda_bin"
	KernelConLeche  KernelName = "con-leche"
	KernelConRon    KernelName = "con-ron"
)

// Values lists the kernels.
func (KernelName) Values() []string {
	return valuesOf(KernelLean, KernelMcl, KernelLean4Lean, KernelNanoda, KernelConLeche, KernelConRon)
}

// A KernelAnswer is what one kernel said of a proof's terms.
type KernelAnswer struct {
	Name    KernelName `json:"name"`
	Version string     `json:"version,omitempty"`
	Result  Outcome    `json:"result"`
	// Detail says why it did not accept them.
	Detail string `json:"detail,omitempty"`
}

// AcceptedBy reports whether that kernel accepted the terms of an accepted
// check. A check that lists no kernels was made by Lean's alone.
func (c *Check) AcceptedBy(kernel KernelName) bool {
	for _, answer := range c.Kernels {
		if answer.Name == kernel {
			return answer.Result == Accepted
		}
	}
	return len(c.Kernels) == 0 && kernel == KernelLean
}
