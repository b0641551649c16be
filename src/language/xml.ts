export { buildXml, escapeXml } from './xml-build';
export { parseXml, type XmlOptions } from './xml-parse';
