# SPDX-License-Identifier: GPL-2.0

# The page's scripts share one scope, and each needs only those before it.
PAGE_SCRIPTS := report heading tree search view graph captions ranking main

GENERATED += $(O)/write/page.html.inc $(O)/write/page.js.inc
.SECONDARY: $(O)/write/page.html.inc $(O)/write/page.js.inc

# Text as the bytes of a C string.
c-string = { od -An -v -td1 | sed 's/[0-9][0-9]*/&,/g'; echo 0; }

$(O)/write/page.html.inc: write/page/page.html write/page/page.css
	$(call say,GEN,$@)
	@mkdir -p $(@D)
	$(Q)sed '/^<style>/r $(word 2,$^)' $< | $(c-string) >$@

$(O)/write/page.js.inc: $(PAGE_SCRIPTS:%=write/page/%.js)
	$(call say,GEN,$@)
	@mkdir -p $(@D)
	$(Q)cat $^ | $(c-string) >$@
