import mark from './mark.svg';
import { productName } from './site.ts';

export function Brand() {
  return (
    <span className="brand">
      <img src={mark} alt="" width={22} height={22} />
      <span className="clip">{productName}</span>
    </span>
  );
}
