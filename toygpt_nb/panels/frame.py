"""What every panel has around its picture: a little CSS, and buttons that save the picture."""

from html import escape

CSS = """
.toygpt { position: relative; max-width: 1000px; overflow: visible; }
.toygpt .widget-html, .toygpt .widget-html-content { margin: 0; min-width: 0; line-height: normal; }
.toygpt .widget-readout { min-width: 50px; max-width: 50px; text-align: left;
  margin-left: 12px; }
.toygpt .widget-slider .noUi-handle { background: #2b8cce; border-color: #2b8cce; }
.toygpt .widget-box { overflow: visible; }
.toygpt .widget-vbox > .widget-inline-hbox { flex: none !important; }
.toygpt textarea { resize: none; height: 124px; font-family: var(--jp-code-font-family); }
.toygpt .noUi-handle:focus-visible { outline: 2px solid var(--jp-brand-color1); }
.toygpt-save { position: absolute; right: 2px; bottom: 0; }
.toygpt-save button { font-size: 11px; padding: 1px 6px; margin-left: 4px; cursor: pointer;
  color: var(--jp-ui-font-color1); background: var(--jp-layout-color2); border: 0; }
.toygpt-stage { position: relative; }
.toygpt-hit { position: absolute; margin: 0; background: none; }
.toygpt-hit:not(:hover):not(:focus-visible), .toygpt-hit:disabled { opacity: 0 !important; }
.toygpt-hit { font-size: 0; }
.toygpt pre { margin: 4px; white-space: pre-wrap; color: var(--jp-ui-font-color1); }
"""

# The browser does the saving: it has the fonts, and on a shared server it has the reader's disk.
SAVE = """
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const save = href => make('a', {href, download: 'panel.' + this.name}).click();
const svg = this.closest('.toygpt').querySelector('svg[role=img]').cloneNode(true);
const {width, height} = svg.viewBox.baseVal;
svg.setAttribute('width', width);
svg.setAttribute('height', height);
svg.setAttribute('style', 'color:#1a1a1a;background:#fff');
const url = 'data:image/svg+xml,' + encodeURIComponent(new XMLSerializer().serializeToString(svg));
if (this.name === 'svg') return save(url);
make('img', {src: url, onload() {
  const canvas = make('canvas', {width: 2 * width, height: 2 * height});
  canvas.getContext('2d').drawImage(this, 0, 0, canvas.width, canvas.height);
  save(canvas.toDataURL('image/png'));
}});
"""

HTML = f"<style>{CSS}</style>" + "".join(
    f'<button name="{kind}" onclick="{escape(SAVE)}">Save {kind.upper()}</button>'
    for kind in ("svg", "png")
)
