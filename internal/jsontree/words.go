package jsontree

import (
	"strings"
	"sync"
)

// A likeness says whether a TeX command could be taken for anything else.
type likeness uint8

const (
	distinct likeness = iota + 1
	// lookalike is a command that, without its n or t, may start a line or a column.
	lookalike
)

// commands lists the TeX commands that start with b, f, n, r or t, and enough
// of the others to know a formula by.
var commands = sync.OnceValue(func() map[string]likeness {
	known := map[string]likeness{}
	for name := range strings.FieldsSeq(`
		backslash bar barwedge because begin beta beth between bf bfseries bibitem bibliography big bigcap bigcirc bigcup
		bigg biggl biggr bigl bigodot bigoplus bigotimes bigr bigskip bigsqcup bigstar bigtriangledown bigtriangleup bigvee
		bigwedge binom blacksquare blacktriangle bm bmod bold boldsymbol bot bottomrule bowtie boxed boxplus boxtimes brace
		brack breve bullet
		fbox flat floor footnote footnotesize forall frac frak framebox frown
		nabla ncong nearrow newcommand newenvironment newline newpage newtheorem ngeq ngeqslant ngtr nleftarrow nleq
		nleqslant noindent nolimits nonumber normalsize notag notin nrightarrow nRightarrow nsubseteq nsupseteq nwarrow
		raggedright rangle rbrace rbrack rceil ref renewcommand restriction rfloor rho right rightarrow rightharpoonup
		rightleftarrows rightleftharpoons rightsquigarrow rm root rtimes rule rvert rVert
		tableofcontents textbackslash textbf textcircled textcolor textdegree textdollar textit textnormal
		textrm textsc textsf textstyle textsubscript textsuperscript texttt textup textwidth therefore theta
		thickapprox thicksim thinspace tilde times tiny toprule triangle triangledown triangleleft triangleq triangleright
		twoheadrightarrow
		alpha angle approx cap cdot cdots chi circ cos cot csc cup delta Delta dfrac div dots dotsm ell emph end epsilon
		equiv eta exists gamma Gamma gcd ge geq hat iff implies in infty int lambda langle lceil ldots le left leq lfloor
		lim ln mapsto mathbb mathbf mathcal mathrm mid mu omega Omega overline partial perp phi pi pm pmod prod psi qquad
		quad Rightarrow sigma Sigma sim sin sqrt subset subseteq sum underline varepsilon varphi vec xi zeta`) {
		known[name] = distinct
	}
	for name := range strings.FieldsSeq(`natural ne neg neq nexists ni nless nmid not nparallel nsim nu tag tan tanh tau tbinom text tfrac to top tt`) {
		known[name] = lookalike
	}
	return known
})

// folders lists usual names of folders and files that start with b, f, n, r or t.
var folders = sync.OnceValue(func() map[string]bool {
	known := map[string]bool{}
	for name := range strings.FieldsSeq(`
		backup backups bar base bin books boot build file files final finance folder fonts foo forms frontend
		network new news nginx node nodejs notebooks notes npm
		raw readme records release repo report reports repos resources results root run
		target tasks team temp template templates test testing tests tmp todo tomcat tools train training trash`) {
		known[name] = true
	}
	return known
})
