import { randomInt } from 'node:crypto';

export interface SampleEndpoint {
  description: string;
  /** Says how the sample receiver answers. */
  path: string;
  events: string[];
  /** It starts paused, with events to recover. */
  paused?: boolean;
}

export interface SampleCustomer {
  id: string;
  name: string;
  endpoints: SampleEndpoint[];
}

export const sampleCustomers: SampleCustomer[] = [
  {
    id: 'sample-shop',
    name: 'Sample Shop',
    endpoints: [
      { description: 'Order pipeline', path: '/healthy/orders', events: ['*'] },
      { description: 'Accounting', path: '/flaky/accounting', events: ['invoice.*'] },
      {
        description: 'Warehouse sync',
        path: '/mended/warehouse',
        events: ['order.created', 'order.shipped'],
        paused: true,
      },
      { description: 'Old CRM', path: '/broken/crm', events: ['customer.updated'] },
    ],
  },
  {
    id: 'sample-bank',
    name: 'Sample Bank',
    endpoints: [{ description: 'Ledger', path: '/flaky/ledger', events: ['invoice.*', 'customer.updated'] }],
  },
];

const id = (prefix: string) => `${prefix}_${randomInt(100_000, 1_000_000)}`;
const money = () => ({ amount: randomInt(500, 90_000), currency: 'EUR' });

export const sampleTypes = {
  'customer.updated': {
    description: 'A customer changed their details',
    data: () => ({ customer: id('cus'), changed: ['email', 'address'] }),
  },
  'invoice.overdue': {
    description: 'An invoice passed its due date',
    data: () => ({ invoice: id('inv'), ...money(), days_late: randomInt(1, 30) }),
  },
  'invoice.paid': { description: 'An invoice was paid in full', data: () => ({ invoice: id('inv'), ...money() }) },
  'order.created': {
    description: 'A customer placed an order',
    data: () => ({ order: id('ord'), total: money(), items: [{ sku: id('sku'), quantity: randomInt(1, 5) }] }),
  },
  'order.shipped': {
    description: 'An order left the warehouse',
    data: () => ({ order: id('ord'), parcel: id('pcl') }),
  },
};
